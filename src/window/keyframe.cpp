#include "window/keyframe.h"

#include "data/constraint.h"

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

Eigen::MatrixXd Keyframe::stated_body_jacobian(const Mounting& mounting, int at, int size) const {
  const Mat<6, 13> chain =
      rigid_transport(world_from_stated_body(mounting).translation() - views[0].viewpoint.centre) *
      views[0].chain;
  Eigen::MatrixXd jacobian = Eigen::MatrixXd::Zero(6, size);
  jacobian.middleCols<6>(at) = chain.leftCols<6>();
  jacobian.middleCols<6>(camera_index(0)) = chain.middleCols<6>(6);
  jacobian.col(kTimeOffsetIndex) = chain.col(12);
  return jacobian;
}

RelativePose::RelativePose(const Keyframe& parent, const Keyframe& keyframe,
                           const Mounting& parents_mounting, const Mounting& mounting) {
  const Pose parent_from_world = parent.world_from_stated_body(parents_mounting).inverse();
  const Pose world_from_keyframe = keyframe.world_from_stated_body(mounting);
  parent_from_keyframe = parent_from_world * world_from_keyframe;
  const Mat6 into_parent = turning(parent_from_world.so3());
  by_parent = -into_parent * rigid_transport(world_from_keyframe.translation() - parent.pivot);
  by_keyframe = into_parent * rigid_transport(world_from_keyframe.translation() - keyframe.pivot);
}

}  // namespace sigmaslam
