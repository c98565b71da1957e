#include "depth/stereo_matcher.h"

#include <opencv2/imgproc.hpp>

#include "depth/speckles.h"

#include "depth/map_pixels.h"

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
    float* __restrict const out = whole[y];
    for (int x = 0; x < width; ++x) {
      // At the end of the range, or at the picture's edge, the cost may well go on falling.
      const int winner = disparity[x];
      const bool in_range = winner < std::min(x, count - 1);
      const bool is_unique = margin[x] >= kLeastMargin;
      const bool is_mutual = conflict[x] <= kMostConflict;
      const bool has_texture = is_flat[x] == 0;
      const bool good = in_range && is_unique && is_mutual && has_texture;
      out[x] = static_cast<float>(winner) + (good ? 0 : kUnknownDisparity);
    }
  }
}

}  // namespace

Disparity StereoMatcher::match(const cv::Mat1b& left, const cv::Mat1b& right) {
  evidence_.winners = find_winners(left, right, count_, scratch_);
  keep_trusted(evidence_.winners, flat_areas(left), count_, evidence_.fit.disparity);
  remove_speckles(evidence_.fit.disparity, kLeastPatch);
  fitter_.refine(left, right, evidence_.fit);
  const cv::Mat1f value(left.size());
  map_pixels(value, [](float fitted) { return std::max(fitted, 0.0F); }, evidence_.fit.disparity);
  return {value, disparity_sigma(evidence_)};
}

}  // namespace sigmaslam
