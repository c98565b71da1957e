#pragma once

#include "base/time.h"
#include "geometry/pose.h"

namespace sigmaslam {

/// What it takes to carry a frame's pose on with the IMU's samples. All is along the IMU's own
/// axes, or the body's on a rig without one, so no correction of the world has to turn it.
struct Motion {
  Vec3 velocity = Vec3::Zero();
  Vec3 gyro_bias = Vec3::Zero();
  Vec3 accel_bias = Vec3::Zero();
  Stamp time_offset = 0;                    // as in Rig, refined
  Mat3 velocity_covariance = Mat3::Zero();  // as at the newest keyframe; zero without an IMU
};

}  // namespace sigmaslam
