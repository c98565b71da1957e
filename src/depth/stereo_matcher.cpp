#include "depth/stereo_matcher.h"

#include "depth/speckles.h"

namespace sigmaslam {
namespace {

constexpr int kLeastMargin = 4;
constexpr int kMostConflict = 2;
constexpr int kLeastPatch = 100;  // px

cv::Mat1f trusted(const Winners& winners, int count) {
  cv::Mat1f whole(winners.disparity.size());
  for (int y = 0; y < whole.rows; ++y) {
    for (int x = 0; x < whole.cols; ++x) {
      const int disparity = winners.disparity(y, x);
      // At the end of the range the cost may well go on falling.
      const bool in_range = disparity < std::min(x, count - 1);
      const bool good = in_range && winners.margin(y, x) >= kLeastMargin &&
                        winners.conflict(y, x) <= kMostConflict;
      whole(y, x) = good ? static_cast<float>(disparity) : kUnknownDisparity;
    }
  }
  return whole;
}

}  // namespace

MatchEvidence StereoMatcher::gather_evidence(const cv::Mat1b& left, const cv::Mat1b& right) {
  MatchEvidence evidence;
  evidence.winners = find_winners(left, right, count_, scratch_);
  cv::Mat1f whole = trusted(evidence.winners, count_);
  evidence.patch_size = remove_speckles(whole, kLeastPatch);
  evidence.fit = fit_sub_pixel(left, right, whole);
  return evidence;
}

Disparity StereoMatcher::match(const cv::Mat1b& left, const cv::Mat1b& right) {
  const MatchEvidence evidence = gather_evidence(left, right);
  return {evidence.fit.disparity, disparity_sigma(evidence)};
}

}  // namespace sigmaslam
