#pragma once

#include "depth/semi_global.h"
#include "depth/sub_pixel.h"

namespace sigmaslam {

struct MatchEvidence {
  Winners winners;
  SubPixelFit fit;
  cv::Mat1f patch_size;  // px that join this one without a jump in disparity
};

/// One standard deviation of each disparity, in pixels; infinite where that is unknown.
cv::Mat1f disparity_sigma(const MatchEvidence& evidence);

}  // namespace sigmaslam
