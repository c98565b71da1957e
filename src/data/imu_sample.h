#pragma once

#include "base/time.h"
#include "geometry/vectors.h"

namespace sigmaslam {

constexpr double kGravity = 9.81;  // m / s^2, along the world's -z

/// In the IMU's frame.
struct ImuSample {
  Stamp stamp = 0;
  Vec3 gyro = Vec3::Zero();   // rad / s
  Vec3 accel = Vec3::Zero();  // m / s^2; at rest it points up
};

}  // namespace sigmaslam
