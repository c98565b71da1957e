#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/time.h"
#include "geometry/camera.h"
#include "geometry/pose.h"

namespace sigmaslam {

/// Continuous-time noise densities. The defaults suit a consumer MEMS part.
struct ImuNoise {
  double gyro = 2e-4;        // rad / s / sqrt(Hz)
  double accel = 2e-3;       // m / s^2 / sqrt(Hz)
  double gyro_walk = 2e-5;   // rad / s^2 / sqrt(Hz)
  double accel_walk = 3e-3;  // m / s^3 / sqrt(Hz)
};

struct RigImu {
  Pose body_from_imu;
  ImuNoise noise;
};

struct RigCamera {
  std::string name;
  Camera model;
  Pose body_from_camera;
  bool has_depth = false;  // its frames carry a depth image, registered to the picture
  cv::Mat1b mask;          // 0 where the picture is not to be used; empty if all of it is
};

/// False for an empty mask, and outside the picture.
bool is_masked(const cv::Mat1b& mask, const Vec2& pixel);

/// The sensors on one rigid body. All cameras take their pictures together.
struct Rig {
  std::vector<RigCamera> cameras;
  std::optional<RigImu> imu;
  Stamp time_offset = 0;  // a picture stamped t was taken at t + time_offset on the IMU's clock
};

/// The first pair of cameras that look the same way from different places, as (left, right).
std::optional<std::pair<int, int>> find_stereo_pair(const Rig& rig);

/// True if one frame is enough to measure distances: by a stereo pair or a depth sensor.
bool sees_scale(const Rig& rig);

}  // namespace sigmaslam
