#include "depth/disparity_sigma.h"

#include <opencv2/core.hpp>

#include "depth/disparity.h"

namespace sigmaslam {

cv::Mat1f disparity_sigma(const MatchEvidence& evidence) {
  cv::Mat1f sigma;
  cv::sqrt(evidence.fit.residual / evidence.fit.texture / 4 + 0.01, sigma);
  cv::patchNaNs(sigma, kUnknownDisparity);
  return sigma;
}

}  // namespace sigmaslam
