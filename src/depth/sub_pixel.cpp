#include "depth/sub_pixel.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "depth/disparity.h"
#include "depth/row_sampling.h"

namespace sigmaslam {
namespace {

constexpr int kSteps = 2;
constexpr int kOffsetWindow = 9;   // px, over which the two exposures may differ by a constant
constexpr float kBlankWeight = 2;  // (grey levels / px)^2; a blank area averages its disparities
constexpr float kGradientCap = 5;  // grey levels / px; one strong edge must not rule its window
constexpr float kLongestStep = 1;  // px

void smooth(const cv::Mat1b& picture, double gain, cv::Mat1f& result) {
  const cv::Matx13f kernel(0.2F, 0.6F, 0.2F);
  cv::sepFilter2D(picture, result, CV_32F, kernel * gain, kernel);
}

float weight_of(float slope) {
  return std::min(slope * slope, kGradientCap * kGradientCap) + kBlankWeight;
}

}  // namespace

/// The right picture, moved onto the left, minus the left and minus their local offset.
void SubPixelFitter::measure_error(const cv::Mat1f& disparity) {
  error_.create(left_.size());
  const int width = left_.cols;
  const auto last = static_cast<float>(width - 1);
  for (int y = 0; y < left_.rows; ++y) {
    const float* const left = left_[y];
    const float* const shift = disparity[y];
    float* __restrict const error = error_[y];
    for (int x = 0; x < width; ++x) error[x] = static_cast<float>(x) - shift[x];
    sample_row({right_[y], right_[y] + width}, {error, error + width});
    for (int x = 0; x < width; ++x) {
      const float at = static_cast<float>(x) - shift[x];  // negative where unknown
      const float difference = error[x] - left[x];
      error[x] = at >= 0 && at < last ? difference : 0;
    }
  }
  cv::blur(error_, offset_, {kOffsetWindow, kOffsetWindow});
  error_ -= offset_;
}

/// Each pixel votes, with its weight, for the disparity that would zero its own error.
void SubPixelFitter::cast_votes(const cv::Mat1f& disparity) {
  cv::Mat1f votes = window_.values();
  for (int y = 0, width = votes.cols; y < votes.rows; ++y) {
    const float* const slope = gradient_[y];
    const float* const error = error_[y];
    const float* const shift = disparity[y];
    float* const vote = votes[y];
    for (int x = 0; x < width; ++x) {
      const float step = error[x] * slope[x] / (slope[x] * slope[x] + kBlankWeight);
      vote[x] =
          weight_of(slope[x]) * (shift[x] + std::min(std::max(step, -kLongestStep), kLongestStep));
    }
  }
}

void SubPixelFitter::refine(const cv::Mat1b& left, const cv::Mat1b& right, SubPixelFit& fit) {
  smooth(left, 1, left_);
  smooth(right, (cv::mean(left)[0] + 1) / (cv::mean(right)[0] + 1), right_);
  cv::Sobel(left_, gradient_, CV_32F, 1, 0, 1, 0.5);

  window_.set_disparity(fit.disparity);
  cv::Mat1f values = window_.values();
  values = 1;
  window_.sum(fit.support);
  for (int y = 0; y < values.rows; ++y) {
    std::transform(gradient_[y], gradient_[y] + values.cols, values[y], weight_of);
  }
  window_.sum(total_weight_);
  cv::scaleAdd(fit.support, -kBlankWeight, total_weight_, fit.texture);

  for (int step = 0; step < kSteps; ++step) {
    measure_error(fit.disparity);
    cast_votes(fit.disparity);
    window_.sum(fit.disparity);
    cv::divide(fit.disparity, total_weight_, fit.disparity);
    cv::patchNaNs(fit.disparity, kUnknownDisparity);  // they had no weight
  }
  cv::multiply(error_, error_, values);
  window_.sum(fit.residual);
}

}  // namespace sigmaslam
