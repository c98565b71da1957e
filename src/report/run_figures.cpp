#include "report/run_figures.h"

#include <algorithm>

namespace sigmaslam::report {

RunFigures::RunFigures(const RunResult& result) {
  if (const std::vector<Estimate>& frames = result.causal; !frames.empty()) {
    const auto share = [&](auto count) {
      return static_cast<double>(count) / static_cast<double>(frames.size());
    };
    duration = to_seconds(frames.back().stamp - frames.front().stamp);
    share_with_pose = share(result.trajectory.size());
    for (std::size_t i = 0; i < kStatuses.size(); ++i) {
      share_by_status[i] = share(std::ranges::count(frames, kStatuses[i], &Estimate::status));
    }
  }
  if (result.wall_seconds > 0) real_time_factor = duration / result.wall_seconds;
  for (std::size_t i = 1; i < result.trajectory.size(); ++i) {
    distance += (result.trajectory[i].world_from_body.translation() -
                 result.trajectory[i - 1].world_from_body.translation())
                    .norm();
  }
  if (result.objects) {
    std::ranges::copy_if(*result.objects, std::back_inserter(objects), &MapObject::confirmed);
  }
}

}  // namespace sigmaslam::report
