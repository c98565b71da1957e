#include "odometry/body_frame.h"

namespace sigmaslam {

BodyFrame::BodyFrame(const Rig& rig, const Mounting& refined) {
  constexpr double kShift = 0.02;  // m
  constexpr double kTurn = 0.012;  // rad
  if (!rig.imu) return;
  const Vec6 change = difference(rig.imu->body_from_imu * refined.imu_from_stated_body(), {});
  const double size = std::pow(
      (change.head<3>() / kShift).squaredNorm() + (change.tail<3>() / kTurn).squaredNorm(), 4);
  trust_in_refined = size / (1 + size);
  body_from_stated_body = perturb(Pose(), trust_in_refined * change);
}

Rig rig_with(Rig rig, const Mounting& refined) {
  rig.time_offset = from_seconds(refined.time_offset);
  const Pose body_from_imu =
      BodyFrame(rig, refined).body_from_stated_body * refined.imu_from_stated_body().inverse();
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    rig.cameras[i].body_from_camera = body_from_imu * refined.imu_from_cameras[i];
  }
  return rig;
}

}  // namespace sigmaslam
