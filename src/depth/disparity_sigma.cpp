#include "depth/disparity_sigma.h"

#include <opencv2/imgproc.hpp>

#include "depth/disparity.h"
#include "depth/rough_log.h"

namespace sigmaslam {
namespace {

// As bench/depth_fit.cpp prints them.
constexpr float kLog2Gain = -1.64F;
constexpr std::array<float, SigmaCues::kCount> kPowers{-0.707F, 0.272F, -0.169F,
                                                       0.176F,  0.456F, 0.454F};

}  // namespace

SigmaCues::SigmaCues(const MatchEvidence& evidence)
    : disparity_(evidence.fit.disparity[0]),
      support_(evidence.fit.support[0]),
      residual_(evidence.fit.residual[0]),
      texture_(evidence.fit.texture[0]) {
  cv::blur(evidence.winners.margin, margin_, {7, 7});
  cv::blur(evidence.fit.disparity == kUnknownDisparity, holes_, {25, 25});
}

cv::Mat1f disparity_sigma(const MatchEvidence& evidence) {
  const SigmaCues cues(evidence);
  cv::Mat1f sigma(evidence.fit.disparity.size());
  float* __restrict const out = sigma[0];
  const float* const disparity = evidence.fit.disparity[0];
  for (int i = 0, count = static_cast<int>(sigma.total()); i < count; ++i) {
    const auto values = cues.at(i);
    float exponent = kLog2Gain;
    for (int cue = 0; cue < SigmaCues::kCount; ++cue)
      exponent += kPowers[cue] * rough_log2(values[cue]);
    const bool known = disparity[i] != kUnknownDisparity;
    out[i] = rough_exp2(known ? exponent : 0) + (known ? 0 : kUnknownDisparity);
  }
  return sigma;
}

}  // namespace sigmaslam
