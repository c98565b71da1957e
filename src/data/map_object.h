#pragma once

#include <cstdint>
#include <map>
#include <opencv2/core/mat.hpp>
#include <string>

#include "geometry/vectors.h"

namespace sigmaslam {

/// One entry of objects.json, in the world frame.
struct MapObject {
  std::int64_t id = 0;
  std::string class_name;  // the likeliest class
  std::map<std::string, double> class_probabilities;
  Vec3 position = Vec3::Zero();    // m
  Mat3 covariance = Mat3::Zero();  // of the position, m^2
  Vec3 size = Vec3::Zero();        // full extents, m
  double existence = 0;            // the probability that it is real and still there
  int observations = 0;
  bool confirmed = false;
  Mat3 axes = Mat3::Identity();  // its columns are the directions of `size`
  cv::Mat3b thumbnail;           // RGB, its best view; at most 64 px a side, and may be empty
};

}  // namespace sigmaslam
