#include "depth/sub_pixel.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "depth/disparity.h"
#include "depth/surface_sum.h"

namespace sigmaslam {
namespace {

constexpr int kSteps = 2;
constexpr int kOffsetWindow = 9;    // px, over which the two exposures may differ by a constant
constexpr float kBlankWeight = 2;  // (grey levels / px)^2; a blank area averages its disparities
constexpr float kGradientCap = 5;    // grey levels / px; one strong edge must not rule its window
constexpr float kLongestStep = 1;    // px

cv::Mat1f smoothed(const cv::Mat1b& picture, double gain) {
  const cv::Matx13f kernel(0.2F, 0.6F, 0.2F);
  cv::Mat1f result;
  cv::sepFilter2D(picture, result, CV_32F, kernel * gain, kernel);
  return result;
}

/// The right picture moved onto the left. Where the disparity is unknown it copies the left.
cv::Mat1f warp(const cv::Mat1f& left, const cv::Mat1f& right, const cv::Mat1f& disparity) {
  cv::Mat1f warped(left.size());
  const int last = left.cols - 1;
  for (int y = 0; y < left.rows; ++y) {
    const float* const source = right[y];
    for (int x = 0; x <= last; ++x) {
      const float shift = disparity(y, x);
      const float at = std::clamp(static_cast<float>(x) - shift, 0.0F, static_cast<float>(last));
      const int before = static_cast<int>(at);
      const float value =
          source[before] +
          (at - static_cast<float>(before)) * (source[std::min(before + 1, last)] - source[before]);
      warped(y, x) = shift == kUnknownDisparity ? left(y, x) : value;
    }
  }
  return warped;
}

}  // namespace

SubPixelFit fit_sub_pixel(const cv::Mat1b& left, const cv::Mat1b& right, const cv::Mat1f& whole) {
  const cv::Mat1f reference = smoothed(left, 1);
  const cv::Mat1f other = smoothed(right, (cv::mean(left)[0] + 1) / (cv::mean(right)[0] + 1));
  cv::Mat1f gradient;
  cv::Sobel(reference, gradient, CV_32F, 1, 0, 1, 0.5);

  const int count = static_cast<int>(left.total());
  cv::Mat1f weight(left.size());
  for (int i = 0; i < count; ++i) {
    weight[0][i] =
        std::min(gradient[0][i] * gradient[0][i], kGradientCap * kGradientCap) + kBlankWeight;
  }
  SurfaceSum sum(whole);
  SubPixelFit fit{whole.clone(), sum(cv::Mat1f::ones(left.size())), sum(weight)};
  cv::Mat1f error;
  cv::Mat1f offset;
  cv::Mat1f vote(left.size());
  for (int step = 0; step < kSteps; ++step) {
    cv::subtract(warp(reference, other, fit.disparity), reference, error);
    cv::blur(error, offset, {kOffsetWindow, kOffsetWindow});
    error -= offset;
    // Each pixel votes for the disparity that would zero its own error.
    for (int i = 0; i < count; ++i) {
      const float slope = gradient[0][i];
      const float shift = error[0][i] * slope / (slope * slope + kBlankWeight);
      vote[0][i] =
          weight[0][i] * (fit.disparity[0][i] + std::clamp(shift, -kLongestStep, kLongestStep));
    }
    cv::divide(sum(vote), fit.texture, fit.disparity);
    cv::patchNaNs(fit.disparity, kUnknownDisparity);
  }
  fit.residual = sum(error.mul(error));
  return fit;
}

}  // namespace sigmaslam
