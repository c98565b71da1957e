#pragma once

#include <vector>

#include "geometry/rig.h"
#include "geometry/viewpoint.h"

namespace sigmaslam {

/// How far out a camera's stated pose against the first camera may be.
constexpr double kCameraShiftSigma = 2e-5;  // m
constexpr double kCameraTurnSigma = 1e-3;   // rad

/// The cameras as the estimator holds them: on the IMU, or on the body of a rig without one.
struct Mounting {
  explicit Mounting(const Rig& rig);

  [[nodiscard]] std::vector<Viewpoint> viewpoints(const Pose& world_from_imu) const;

  /// Where the body would be if the first camera sat on it as the rig states (see Estimate).
  [[nodiscard]] Pose imu_from_stated_body() const {
    return imu_from_cameras[0] * first_camera_from_body;
  }

  /// The delta of a camera that is carried along by a delta of the first.
  [[nodiscard]] Mat6 carried(int camera) const {
    return rigid_transport(imu_from_cameras[camera].translation() -
                           imu_from_cameras[0].translation());
  }

  Pose first_camera_from_body;  // as stated
  std::vector<Camera> cameras;
  std::vector<Pose> imu_from_cameras;
  double time_offset = 0;  // s, as in Rig
};

}  // namespace sigmaslam
