#pragma once

#include <array>

#include "depth/semi_global.h"
#include "depth/sub_pixel.h"

namespace sigmaslam {

struct MatchEvidence {
  Winners winners;
  SubPixelFit fit;
};

/// Positive numbers that tell how far to trust a pixel. Its sigma is a product of their powers.
class SigmaCues {
 public:
  static constexpr int kCount = 6;

  /// The evidence must outlive it.
  explicit SigmaCues(const MatchEvidence& evidence);

  /// Pixels count row by row. The constants keep a cue of zero from making a sigma zero or
  /// infinite.
  [[nodiscard]] std::array<float, kCount> at(int pixel) const {
    const float support = support_[pixel];
    return {
        static_cast<float>(margin_.data[pixel]) + 2,  // uniqueness
        residual_[pixel] / support + 0.1F,            // misfit in brightness
        texture_[pixel] / support + 0.02F,            // texture
        static_cast<float>(holes_.data[pixel]) + 5,   // failed checks nearby
        disparity_[pixel] + 8,                        // slant and hidden areas grow with it
        100 - support,                                // a depth edge nearby
    };
  }

 private:
  const float *disparity_, *support_, *residual_, *texture_;
  cv::Mat1b margin_, holes_;  // local means
};

/// One standard deviation of each disparity, in pixels; infinite where that is unknown.
cv::Mat1f disparity_sigma(const MatchEvidence& evidence);

}  // namespace sigmaslam
