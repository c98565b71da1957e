#include "odometry/body_frame.h"

#include <Eigen/LU>

#include "data/constraint.h"

namespace sigmaslam {

BodyFrame::BodyFrame(const Rig& rig, const Mounting& refined, const Mat6& covariance) {
  constexpr double kSigmas = 3;    // less than this is the estimate's own noise
  constexpr double kShift = 0.02;  // m
  constexpr double kTurn = 0.012;  // rad
  if (!rig.imu) return;
  const Vec6 change = difference(rig.imu->body_from_imu * refined.imu_from_stated_body(), {});
  const Mat6 by_camera = turning(rig.imu->body_from_imu.so3()) *
                         rigid_transport(refined.imu_from_stated_body().translation() -
                                         refined.imu_from_cameras[0].translation());
  Mat6 usual = kSigmas * kSigmas * by_camera * covariance * by_camera.transpose();
  usual.diagonal().head<3>().array() += kShift * kShift;
  usual.diagonal().tail<3>().array() += kTurn * kTurn;
  const double size = std::pow(change.dot(usual.inverse() * change), 4);
  trust_in_refined = size / (1 + size);
  body_from_stated_body = perturb(Pose(), trust_in_refined * change);
}

Rig rig_with(Rig rig, const Mounting& refined, const BodyFrame& body) {
  rig.time_offset = from_seconds(refined.time_offset);
  const Pose body_from_imu = body.body_from_stated_body * refined.imu_from_stated_body().inverse();
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    rig.cameras[i].body_from_camera = body_from_imu * refined.imu_from_cameras[i];
  }
  return rig;
}

}  // namespace sigmaslam
