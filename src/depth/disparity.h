#pragma once

#include <limits>
#include <opencv2/core/mat.hpp>

namespace sigmaslam {

constexpr float kUnknownDisparity = std::numeric_limits<float>::infinity();

/// For each left pixel, in pixels. Both are kUnknownDisparity where there is no match.
struct Disparity {
  cv::Mat1f value;  // the right picture shows the same point this far to the left
  cv::Mat1f sigma;  // one standard deviation
};

}  // namespace sigmaslam
