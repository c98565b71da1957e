#pragma once

#include <vector>

#include "geometry/rig.h"
#include "geometry/viewpoint.h"

namespace sigmaslam {

/// The cameras as the estimator holds them: on the IMU, or on the body of a rig without one.
struct Mounting {
  explicit Mounting(const Rig& rig);

  [[nodiscard]] std::vector<Viewpoint> viewpoints(const Pose& world_from_imu) const;

  /// Where the body would be if the first camera sat on it as the rig states (see Estimate).
  [[nodiscard]] Pose imu_from_stated_body() const {
    return imu_from_cameras[0] * first_camera_from_body;
  }

  Pose first_camera_from_body;  // as stated
  std::vector<Camera> cameras;
  std::vector<Pose> imu_from_cameras;
  double time_offset = 0;  // s, as in Rig
};

}  // namespace sigmaslam
