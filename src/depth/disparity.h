#pragma once

#include <limits>
#include <opencv2/core/mat.hpp>

namespace sigmaslam {

constexpr float kUnknownDisparity = std::numeric_limits<float>::infinity();

/// px; for matches that come with no sigma of their own. That of depth is then quadratic.
constexpr float kConstantSigma = 0.5F;

/// For each left pixel, in pixels. Both are kUnknownDisparity where there is no match.
struct Disparity {
  cv::Mat1f value;  // the right picture shows the same point this far to the left
  cv::Mat1f sigma;  // one standard deviation
};

}  // namespace sigmaslam
