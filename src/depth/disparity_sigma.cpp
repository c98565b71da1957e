#include "depth/disparity_sigma.h"

#include <algorithm>
#include <bit>
#include <opencv2/imgproc.hpp>

#include "depth/disparity.h"

namespace sigmaslam {
namespace {

// As bench/depth_fit.cpp prints them.
constexpr float kLog2Gain = 3.0F;
constexpr std::array<float, kSigmaCues> kPowers{-0.8F, 0.3F, -0.2F, 0.2F, 0.1F, 0.0F};

// A float's bits are its base 2 logarithm to within 0.06, which is ample here and vectorises.
constexpr float kMantissa = 1 << 23;
constexpr float kExponentBias = 126.943F;
float rough_log2(float value) {
  return static_cast<float>(std::bit_cast<int>(value)) * (1 / kMantissa) - kExponentBias;
}
float rough_exp2(float value) {
  return std::bit_cast<float>(static_cast<int>((value + kExponentBias) * kMantissa));
}

/// The floor keeps a cue of zero from making the sigma zero or infinite.
cv::Mat1f local_mean(const cv::Mat1b& image, int window, float floor) {
  cv::Mat1b mean;
  cv::blur(image, mean, {window, window});
  cv::Mat1f cue(mean.size());
  std::transform(mean[0], mean[0] + mean.total(), cue[0],
                 [floor](float value) { return value + floor; });
  return cue;
}

cv::Mat1f per_pixel(const cv::Mat1f& sum, const cv::Mat1f& support, float floor) {
  cv::Mat1f cue(sum.size());
  std::transform(sum[0], sum[0] + sum.total(), support[0], cue[0],
                 [floor](float total, float count) { return total / count + floor; });
  return cue;
}

}  // namespace

std::array<cv::Mat1f, kSigmaCues> sigma_cues(const MatchEvidence& evidence) {
  constexpr int kClippedGrey = 252;
  constexpr float kFullSupport = 100;  // px; a little over the sub-pixel window
  const SubPixelFit& fit = evidence.fit;
  cv::Mat1f off_surface;
  cv::subtract(kFullSupport, fit.support, off_surface);
  return {
      local_mean(evidence.winners.margin, 7, 2),              // uniqueness
      per_pixel(fit.residual, fit.support, 0.1F),             // misfit in brightness
      per_pixel(fit.texture, fit.support, 0.02F),             // texture
      local_mean(fit.disparity == kUnknownDisparity, 25, 5),  // failed checks nearby
      local_mean(evidence.left >= kClippedGrey, 9, 32),       // overexposure
      off_surface,                                            // a depth edge nearby
  };
}

cv::Mat1f disparity_sigma(const MatchEvidence& evidence) {
  const std::array<cv::Mat1f, kSigmaCues> cues = sigma_cues(evidence);
  cv::Mat1f sigma(evidence.left.size(), kLog2Gain);
  float* const out = sigma[0];
  const int count = static_cast<int>(sigma.total());
  for (int cue = 0; cue < kSigmaCues; ++cue) {
    const float* const values = cues[cue][0];
    for (int i = 0; i < count; ++i) out[i] += kPowers[cue] * rough_log2(values[i]);
  }
  const float* const disparity = evidence.fit.disparity[0];
  for (int i = 0; i < count; ++i) {
    out[i] = disparity[i] == kUnknownDisparity ? kUnknownDisparity : rough_exp2(out[i]);
  }
  return sigma;
}

}  // namespace sigmaslam
