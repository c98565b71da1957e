#include "depth/stereo_matcher.h"

#include <opencv2/imgproc.hpp>

#include "depth/speckles.h"

namespace sigmaslam {
namespace {

constexpr int kLeastMargin = 4;
constexpr int kMostConflict = 2;
constexpr int kLeastPatch = 100;  // px
constexpr int kFlatWindow = 9;    // px

/// Not 0 where a window holds one grey alone, as in an overexposed area. Any disparity fits there.
cv::Mat1b flat_areas(const cv::Mat1b& picture) {
  cv::Mat1b range;
  cv::morphologyEx(picture, range, cv::MORPH_GRADIENT, cv::Mat1b::ones(kFlatWindow, kFlatWindow));
  return range == 0;
}

cv::Mat1f trusted(const Winners& winners, const cv::Mat1b& flat, int count) {
  cv::Mat1f whole(flat.size());
  for (int y = 0, width = whole.cols; y < whole.rows; ++y) {
    const std::uint16_t* const disparity = winners.disparity[y];
    const std::uint8_t* const margin = winners.margin[y];
    const std::uint8_t* const conflict = winners.conflict[y];
    const std::uint8_t* const is_flat = flat[y];
    float* const out = whole[y];
    for (int x = 0; x < width; ++x) {
      // At the end of the range, or at the picture's edge, the cost may well go on falling.
      const bool in_range = disparity[x] < std::min(x, count - 1);
      const bool good =
          in_range && margin[x] >= kLeastMargin && conflict[x] <= kMostConflict && is_flat[x] == 0;
      out[x] = good ? static_cast<float>(disparity[x]) : kUnknownDisparity;
    }
  }
  return whole;
}

}  // namespace

MatchEvidence StereoMatcher::gather_evidence(const cv::Mat1b& left, const cv::Mat1b& right) {
  const Winners winners = find_winners(left, right, count_, scratch_);
  cv::Mat1f whole = trusted(winners, flat_areas(left), count_);
  remove_speckles(whole, kLeastPatch);
  return {left, winners, fit_sub_pixel(left, right, whole)};
}

Disparity StereoMatcher::match(const cv::Mat1b& left, const cv::Mat1b& right) {
  const MatchEvidence evidence = gather_evidence(left, right);
  return {evidence.fit.disparity, disparity_sigma(evidence)};
}

}  // namespace sigmaslam
