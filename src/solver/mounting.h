#pragma once

#include <vector>

#include "geometry/rig.h"
#include "geometry/viewpoint.h"

namespace sigmaslam {

/// The cameras as the estimator holds them: on the IMU, or on the body of a rig without one.
struct Mounting {
  explicit Mounting(const Rig& rig);

  [[nodiscard]] std::vector<Viewpoint> viewpoints(const Pose& world_from_imu) const;

  std::vector<Camera> cameras;
  std::vector<Pose> imu_from_cameras;
  double time_offset = 0;  // s, as in Rig
};

}  // namespace sigmaslam
