#pragma once

#include <optional>
#include <vector>

#include "base/time.h"
#include "geometry/pose.h"

namespace sigmaslam {

struct StampedPose {
  Stamp stamp = 0;
  Pose world_from_body;
};

/// In order of strictly rising stamps.
using Trajectory = std::vector<StampedPose>;

/// The pose at `stamp`, interpolated. Nothing in a gap longer than `max_gap` or beyond the ends,
/// unless a pose lies within a millisecond: files round their stamps.
std::optional<Pose> pose_at(const Trajectory& trajectory, Stamp stamp, Stamp max_gap);

}  // namespace sigmaslam
