#include "depth/sub_pixel.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "depth/disparity.h"
#include "depth/surface_sum.h"

namespace sigmaslam {
namespace {

constexpr int kSteps = 2;
constexpr int kOffsetWindow = 9;   // px, over which the two exposures may differ by a constant
constexpr float kBlankWeight = 2;  // (grey levels / px)^2; a blank area averages its disparities
constexpr float kGradientCap = 5;  // grey levels / px; one strong edge must not rule its window
constexpr float kLongestStep = 1;  // px

cv::Mat1f smoothed(const cv::Mat1b& picture, double gain) {
  const cv::Matx13f kernel(0.2F, 0.6F, 0.2F);
  cv::Mat1f result;
  cv::sepFilter2D(picture, result, CV_32F, kernel * gain, kernel);
  return result;
}

/// The right picture, moved onto the left, minus the left. 0 where the disparity is unknown.
cv::Mat1f warp_error(const cv::Mat1f& left, const cv::Mat1f& right, const cv::Mat1f& disparity) {
  cv::Mat1f error(left.size());
  const int last = left.cols - 1;
  for (int y = 0; y < left.rows; ++y) {
    const float* const wanted = left[y];
    const float* const source = right[y];
    const float* const shift = disparity[y];
    float* const out = error[y];
    for (int x = 0; x <= last; ++x) {
      const float at = static_cast<float>(x) - shift[x];
      const int before = at >= 0 ? static_cast<int>(at) : last;
      out[x] = before < last
                   ? source[before] - wanted[x] +
                         (at - static_cast<float>(before)) * (source[before + 1] - source[before])
                   : 0;
    }
  }
  return error;
}

/// Each pixel's weight times the disparity that would zero its own error.
cv::Mat1f votes(const cv::Mat1f& disparity, const cv::Mat1f& error, const cv::Mat1f& gradient,
                const cv::Mat1f& weight) {
  cv::Mat1f result(error.size());
  for (int i = 0, count = static_cast<int>(error.total()); i < count; ++i) {
    const float slope = gradient[0][i];
    const float step = error[0][i] * slope / (slope * slope + kBlankWeight);
    result[0][i] = weight[0][i] * (disparity[0][i] + std::clamp(step, -kLongestStep, kLongestStep));
  }
  return result;
}

}  // namespace

SubPixelFit fit_sub_pixel(const cv::Mat1b& left, const cv::Mat1b& right, const cv::Mat1f& whole) {
  const cv::Mat1f reference = smoothed(left, 1);
  const cv::Mat1f other = smoothed(right, (cv::mean(left)[0] + 1) / (cv::mean(right)[0] + 1));
  cv::Mat1f gradient;
  cv::Sobel(reference, gradient, CV_32F, 1, 0, 1, 0.5);
  cv::Mat1f weight(left.size());
  std::transform(gradient[0], gradient[0] + gradient.total(), weight[0], [](float slope) {
    return std::min(slope * slope, kGradientCap * kGradientCap) + kBlankWeight;
  });

  SurfaceSum sum(whole);
  const cv::Mat1f total_weight = sum(weight);
  SubPixelFit fit{.disparity = whole, .support = sum(cv::Mat1f(left.size(), 1.0F))};
  cv::scaleAdd(fit.support, -kBlankWeight, total_weight, fit.texture);
  cv::Mat1f error;
  cv::Mat1f offset;
  for (int step = 0; step < kSteps; ++step) {
    error = warp_error(reference, other, fit.disparity);
    cv::blur(error, offset, {kOffsetWindow, kOffsetWindow});
    error -= offset;
    fit.disparity = sum(votes(fit.disparity, error, gradient, weight));
    cv::divide(fit.disparity, total_weight, fit.disparity);
    cv::patchNaNs(fit.disparity, kUnknownDisparity);  // they had no weight
  }
  fit.residual = sum(error.mul(error));
  return fit;
}

}  // namespace sigmaslam
