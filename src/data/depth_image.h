#pragma once

#include <opencv2/core/mat.hpp>

#include "base/time.h"
#include "geometry/camera.h"
#include "geometry/pose.h"

namespace sigmaslam {

/// Depth as an ideal camera on the rig would see it. The images have that camera's size.
struct DepthImage {
  Stamp stamp = 0;
  Pinhole camera;
  Pose body_from_camera;
  cv::Mat1f depth;   // m along the optical axis, 0 where unknown
  cv::Mat1f sigma;   // m, one standard deviation; meaningless where depth is 0
  cv::Mat3b colour;  // RGB
};

}  // namespace sigmaslam
