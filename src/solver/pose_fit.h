#pragma once

#include <span>
#include <vector>

#include "data/landmark.h"
#include "solver/mounting.h"

namespace sigmaslam {

struct UncertainPose {
  Pose world_from_imu;
  Mat6 covariance = Mat6::Identity();
};

struct PointMatch {
  const MapPoint* landmark = nullptr;
  Measurement measurement;
};

struct PoseFit {
  UncertainPose pose;
  std::vector<bool> inliers;
  int inlier_count = 0;
};

/// The pose that best explains `matches` of landmarks that stay where they are, under a prior.
/// A landmark's own uncertainty is added to its measurement's.
PoseFit fit_pose(const Mounting& mounting, const UncertainPose& prior,
                 std::span<const PointMatch> matches, const Pose& start);

/// Of each match at that pose, in sigmas.
std::vector<double> squared_errors(const Mounting& mounting, std::span<const PointMatch> matches,
                                   const Pose& world_from_imu);

}  // namespace sigmaslam
