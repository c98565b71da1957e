#pragma once

#include "geometry/pose.h"

namespace sigmaslam {

using Vec15 = Mat<15, 1>;
using Mat15 = Mat<15, 15>;

/// The state of equation 1. Its frame is the IMU's, or the body's on a rig without one.
struct NavState {
  /// Where each part starts in a delta, a Jacobian or a covariance.
  enum Part { kPosition = 0, kRotation = 3, kVelocity = 6, kGyroBias = 9, kAccelBias = 12 };

  Pose world_from_imu;
  Vec3 velocity = Vec3::Zero();  // in the world frame
  Vec3 gyro_bias = Vec3::Zero();
  Vec3 accel_bias = Vec3::Zero();
};

inline NavState perturb(const NavState& state, const Vec15& delta) {
  return {perturb(state.world_from_imu, delta.head<6>()),
          state.velocity + delta.segment<3>(NavState::kVelocity),
          state.gyro_bias + delta.segment<3>(NavState::kGyroBias),
          state.accel_bias + delta.segment<3>(NavState::kAccelBias)};
}

}  // namespace sigmaslam
