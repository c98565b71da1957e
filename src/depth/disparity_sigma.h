#pragma once

#include <array>

#include "depth/semi_global.h"
#include "depth/sub_pixel.h"

namespace sigmaslam {

struct MatchEvidence {
  cv::Mat1b left;
  Winners winners;
  SubPixelFit fit;
};

constexpr int kSigmaCues = 6;

/// Positive numbers that tell how far to trust each pixel. The sigma is a product of their powers.
std::array<cv::Mat1f, kSigmaCues> sigma_cues(const MatchEvidence& evidence);

/// One standard deviation of each disparity, in pixels; infinite where that is unknown.
cv::Mat1f disparity_sigma(const MatchEvidence& evidence);

}  // namespace sigmaslam
