#pragma once

#include <opencv2/core/mat.hpp>

namespace sigmaslam {

/// cv::GaussianBlur of 3x3 with a repeated border, to the bit, in a tenth of its time. `result`
/// must have the picture's size, and memory of its own.
void smooth_lightly(const cv::Mat1b& picture, cv::Mat1b& result);

}  // namespace sigmaslam
