#include "window/keyframe.h"

namespace sigmaslam {

Mat15 Keyframe::delta_by_step() const {
  Mat15 jacobian = Mat15::Identity();
  jacobian.topLeftCorner<6, 6>() = rigid_transport(state.world_from_imu.translation() - pivot);
  jacobian.block<3, 3>(NavState::kVelocity, NavState::kRotation) = -skew(state.velocity);
  return jacobian;
}

void Keyframe::apply(const Vec15& step) {
  // Along a screw, so that a step that only moves the world is exactly rigid.
  Vec15 delta = delta_by_step() * step;
  const Mat3 screw = right_jacobian(-delta.segment<3>(NavState::kRotation));
  for (const int part : {NavState::kPosition, NavState::kVelocity}) {
    delta.segment<3>(part) = (screw * delta.segment<3>(part)).eval();
  }
  state = perturb(state, delta);
  moved += step.head<6>();
}

Vec6 Keyframe::twist() const {
  Vec6 rates;
  rates << state.velocity, state.world_from_imu.so3() * Vec3(gyro - state.gyro_bias);
  return rates;
}

Pose Keyframe::pose_at_exposure(const Mounting& mounting) const {
  return perturb(state.world_from_imu, (mounting.time_offset - time_offset) * twist());
}

void Keyframe::update_views(const Mounting& mounting) {
  const Pose world_from_imu = pose_at_exposure(mounting);
  views.clear();
  for (const Viewpoint& viewpoint : mounting.viewpoints(world_from_imu)) {
    Mat<6, 13> chain = Mat<6, 13>::Zero();
    chain.leftCols<6>() = rigid_transport(viewpoint.centre - pivot);
    chain.block<3, 3>(0, 6) = chain.block<3, 3>(3, 9) = world_from_imu.rotationMatrix();
    chain.col(12) = rigid_transport(viewpoint.centre - world_from_imu.translation()) * twist();
    views.push_back({viewpoint, chain});
  }
}

}  // namespace sigmaslam
