#include "data/trajectory.h"

#include <algorithm>

namespace sigmaslam {

std::optional<Pose> pose_at(const Trajectory& trajectory, Stamp stamp, Stamp max_gap) {
  const auto after = std::ranges::lower_bound(trajectory, stamp, {}, &StampedPose::stamp);
  const bool has_after = after != trajectory.end();
  const bool has_before = after != trajectory.begin();
  if (has_before && has_after && after->stamp - after[-1].stamp <= max_gap) {
    const double fraction =
        to_seconds(stamp - after[-1].stamp) / to_seconds(after->stamp - after[-1].stamp);
    return interpolate(after[-1].world_from_body, after->world_from_body, fraction);
  }
  if (has_after && after->stamp - stamp <= kMillisecond) return after->world_from_body;
  if (has_before && stamp - after[-1].stamp <= kMillisecond) return after[-1].world_from_body;
  return std::nullopt;
}

}  // namespace sigmaslam
