#pragma once

#include <array>
#include <string>
#include <vector>

#include "geometry/camera.h"
#include "geometry/pose.h"

namespace sigmaslam {

/// ROS's sensor_msgs/CameraInfo, from a message or a file. Its methods throw InputError with the
/// bare cause.
struct CameraInfo {
  int width = 0;
  int height = 0;
  std::string distortion_model;
  std::vector<double> d;
  std::array<double, 9> k{};
  std::array<double, 9> r{};   // all zero if unknown
  std::array<double, 12> p{};  // the same

  [[nodiscard]] Camera raw_camera() const;
  [[nodiscard]] Camera rectified_camera() const;
  [[nodiscard]] Rotation rectified_from_raw() const;

  /// The place of the rectified camera in the first rectified camera of its stereo pair.
  [[nodiscard]] Vec3 rectified_position() const;
};

}  // namespace sigmaslam
