#pragma once

#include <opencv2/core/mat.hpp>

namespace sigmaslam {

/// What both networks read: candidate values for each cell of a grid, and cues to choose by.
/// docs/networks.md lists the planes. A change to any of them calls for new weights.
class NetworkInput {
 public:
  static constexpr int kGridStep = 8;  // a side is a multiple of it: the networks halve it 3 times

  static constexpr int kBase = 0;  // the mean over the cell's surface, or else the background
  static constexpr int kOwn = 1;
  static constexpr int kExtrapolated = 2;  // from the left, the right, above and below
  static constexpr int kInterpolated = 6;
  static constexpr int kSecondOpinion = 7;
  static constexpr int kCandidates = 8;

  static constexpr int kDifferenceCues = 0;  // each other candidate less the base
  static constexpr int kDistanceCues = 7;    // to the source of each extrapolation
  static constexpr int kContrastCues = 11;   // with each of those sources
  static constexpr int kCellCues = 15;
  static constexpr int kCostCues = 21;    // how badly each candidate fits the pictures
  static constexpr int kMethodCues = 29;  // these differ between stereo and multi-view
  static constexpr int kCues = 32;

  void create(cv::Size size) {
    size_ = size;
    candidates_.create(kCandidates * size.height, size.width);
    cues_.create(kCues * size.height, size.width);
  }

  [[nodiscard]] cv::Size size() const { return size_; }

  /// The planes, one under the other.
  [[nodiscard]] cv::Mat1f candidates() const { return candidates_; }
  [[nodiscard]] cv::Mat1f cues() const { return cues_; }

  [[nodiscard]] cv::Mat1f candidate(int index) const { return plane(candidates_, index); }
  [[nodiscard]] cv::Mat1f cue(int index) const { return plane(cues_, index); }

 private:
  [[nodiscard]] cv::Mat1f plane(const cv::Mat1f& planes, int index) const {
    return planes.rowRange(index * size_.height, (index + 1) * size_.height);
  }

  cv::Size size_;
  cv::Mat1f candidates_, cues_;
};

}  // namespace sigmaslam
