#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <vector>

#include "base/time.h"
#include "data/detection.h"

namespace sigmaslam {

/// What one camera took, at the size of its calibration. Never changed once it is made.
struct View {
  cv::Mat1b grey;
  cv::Mat3b colour;  // RGB; empty for a grey camera
  cv::Mat1f depth;   // m along the optical axis, 0 where unknown; empty without a depth sensor
};

/// What the rig's cameras took at one moment.
struct Frame {
  Stamp stamp = 0;
  std::vector<View> views;                           // one for each camera of the rig
  std::optional<std::vector<Detection>> detections;  // nothing if no detector saw this frame
};

}  // namespace sigmaslam
