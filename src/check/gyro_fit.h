#pragma once

#include <vector>

#include "check/turn.h"

namespace sigmaslam::check {

/// How the gyroscope relates to the camera: the camera turns at
/// `camera_from_imu * (scale * gyro(t + offset) - bias)`.
struct GyroModel {
  Rotation camera_from_imu;
  double offset = 0;  // s, on top of the calibration's
  double scale = 1;
  Vec3 bias = Vec3::Zero();
};

struct GyroFit {
  GyroModel model;
  Mat3 rotation_covariance;  // rad^2, in the camera's frame
  double offset_sigma = 0;   // s
  double cost = 0;           // minus the log of the likelihood, roughly
  int turning = 0;           // the steps in which the camera or the gyroscope clearly turned
  int agreeing = 0;          // those of them that the model explains
};

/// Refines all but the scale. With `any_offset` it first searches up to kLongestOffset, and with
/// `any_rotation` all rotations. The rotation stays at that of `start` as far as the motion leaves
/// it open. The IMU must cover the turns at every offset.
GyroFit fit_gyro(const std::vector<Turn>& turns, const ImuSignal& imu, const GyroModel& start,
                 bool any_offset, bool any_rotation);

}  // namespace sigmaslam::check
