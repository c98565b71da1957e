#include "run/checkpoints.h"

#include "pipeline/slam.h"

namespace sigmaslam {

bool Checkpoints::is_due(Stamp stamp, const Slam& slam) {
  if (!last_) last_ = stamp;
  return interval_ > 0 && to_seconds(stamp - *last_) >= interval_ &&
         WallClock::now() >= not_before_ && slam.has_tracked();
}

void Checkpoints::save(Stamp stamp, Slam& slam) {
  constexpr int kWorkPerSave = 9;  // so a large map takes at most a tenth of the time
  const WallClock::time_point start = WallClock::now();
  last_ = stamp;
  try {
    slam.clock().time("checkpoints", [&] { folder_.checkpoint(slam); });
  } catch (const std::runtime_error& error) {
    skips_.add("checkpoints", error.what());
  }
  const WallClock::time_point end = WallClock::now();
  not_before_ = end + kWorkPerSave * (end - start);
}

}  // namespace sigmaslam
