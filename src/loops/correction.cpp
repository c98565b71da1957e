#include "loops/correction.h"

#include <Eigen/Eigenvalues>

namespace sigmaslam {
namespace {

/// What the odometry's covariance has gained since `earlier`, less the ways in which it has fallen.
Mat6 growth(const Estimate& earlier, const Estimate& now, const Vec3& lever) {
  const Eigen::SelfAdjointEigenSolver<Mat6> parts(now.covariance -
                                                  carried(earlier.covariance, lever));
  return parts.eigenvectors() * parts.eigenvalues().cwiseMax(0).asDiagonal() *
         parts.eigenvectors().transpose();
}

double position_variance(const Mat6& covariance) { return covariance.diagonal().head<3>().sum(); }

}  // namespace

Estimate Correction::apply(Estimate estimate) const {
  if (!anchor || estimate.status == TrackingStatus::kInitialising) return estimate;
  const Pose world_from_odom = corrected(keyframes, estimate.keyframe, Pose());
  const Rotation& turn = world_from_odom.so3();
  const Vec3 lever =
      estimate.world_from_body.translation() - anchor->by_odometry.world_from_body.translation();
  const Mat6 own = rotated(estimate.covariance, turn);
  Mat6 by_loop = carried(anchor->covariance, turn * lever) +
                 rotated(growth(anchor->by_odometry, estimate, lever), turn);
  if (knows_gravity) {  // a path adds up errors of tilt that gravity keeps from growing
    by_loop.middleRows<2>(3).setZero();
    by_loop.middleCols<2>(3).setZero();
    by_loop.block<2, 2>(3, 3) = own.block<2, 2>(3, 3);
  }
  // The odometry's own is relative to its first pose, which in a map is not the gauge.
  const bool loop_holds =
      !pieces_in_map.empty() || position_variance(by_loop) < position_variance(own);
  estimate.covariance = loop_holds ? by_loop : own;
  if (!keyframes.empty()) {
    estimate.world_from_body = world_from_odom * estimate.world_from_body;
    estimate.world_from_keyframe = world_from_odom * estimate.world_from_keyframe;
  }
  return estimate;
}

KeyframePoses Correction::apply(KeyframePoses poses) const {
  for (auto& [id, pose] : poses) pose = corrected(keyframes, id, pose);
  return poses;
}

}  // namespace sigmaslam
