#pragma once

#include <opencv2/core/mat.hpp>

namespace sigmaslam {

/// Makes unknown each patch of fewer than `least_pixels` whose disparities join by steps of at most
/// one. False matches come in such patches.
void remove_speckles(cv::Mat1f& disparity, int least_pixels);

}  // namespace sigmaslam
