#pragma once

#include <span>
#include <vector>

#include "geometry/pose.h"

namespace sigmaslam {

/// A point of an old place that may lie on a ray of the rig now.
struct PointOnRay {
  Vec3 point;            // in the place's frame
  double old_range = 0;  // from the camera that saw it then
  Vec3 origin;           // of the ray, in the body's frame
  Vec3 direction;        // unit
  double tolerance = 0;  // rad
};

struct Consensus {
  Pose place_from_body;
  std::vector<int> inliers;
};

/// The pose that most of `pairs` agree on, by RANSAC with a fixed seed. The rays may come from any
/// cameras. Put the likeliest pairs first: they are drawn most often.
Consensus find_consensus(std::span<const PointOnRay> pairs);

}  // namespace sigmaslam
