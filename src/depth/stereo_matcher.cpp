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

void keep_trusted(const Winners& winners, const cv::Mat1b& flat, int count, cv::Mat1f& whole) {
  whole.create(flat.size());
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
}

}  // namespace

const MatchEvidence& StereoMatcher::gather_evidence(const cv::Mat1b& left, const cv::Mat1b& right) {
  evidence_.winners = find_winners(left, right, count_, scratch_);
  keep_trusted(evidence_.winners, flat_areas(left), count_, evidence_.fit.disparity);
  remove_speckles(evidence_.fit.disparity, kLeastPatch);
  fitter_.refine(left, right, evidence_.fit);
  return evidence_;
}

Disparity StereoMatcher::match(const cv::Mat1b& left, const cv::Mat1b& right) {
  const MatchEvidence& evidence = gather_evidence(left, right);
  return {cv::max(evidence.fit.disparity, 0), disparity_sigma(evidence)};
}

}  // namespace sigmaslam
