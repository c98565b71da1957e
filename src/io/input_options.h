#pragma once

#include <string>
#include <string_view>

#include "base/options.h"

namespace sigmaslam {

/// Choices that a recording leaves open. An empty text means "find it".
struct InputOptions {
  static constexpr std::string_view kNone = "none";

  std::string cameras;
  std::string imu;
  std::string depth;
  std::string detections;
  std::string poses;
  std::string body_frame;
  std::string world_frame;
  double depth_scale = 0;
  int image_bits = 16;

  void declare(OptionTable& table) {
    table.add("cameras", cameras, {},
              "The image topics of a bag, or the camN folders of an EuRoC recording, with commas "
              "between them and in the calibration's order.");
    table.add("imu", imu, {}, "The IMU topic of a bag. `none` leaves out any recording's IMU.");
    table.add("depth", depth, {}, "The depth topic of a bag, or `none`.");
    table.add("detections", detections, {}, "The Detection2DArray topic of a bag, or `none`.");
    table.add("poses", poses, {},
              "The Odometry, PoseStamped or tf topic of a bag given as --poses.");
    table.add("body_frame", body_frame, {},
              "The tf frame whose poses are written: base_link if tf_static holds it, else the "
              "IMU's, else the first camera's.");
    table.add("world_frame", world_frame, {},
              "The tf frame that poses from tf are given in; the root of the tree if empty.");
    table.add("depth_scale", depth_scale, {0, 1e6}, "1/m",
              "A depth image's value at one metre. 0 takes the format's: 5000 in TUM RGB-D, and in "
              "a bag 1000 for 16 bits and 1 for floats.");
    table.add("image_bits", image_bits, {8, 16}, "bits",
              "How many of the low bits of a 16-bit picture the camera uses.");
  }
};

}  // namespace sigmaslam
