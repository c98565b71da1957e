#pragma once

#include "depth/disparity.h"
#include "depth/disparity_sigma.h"

namespace sigmaslam {

/// Finds the disparities 0 .. count - 1 of a rectified pair of equal size. Pixels that are hidden
/// from the right camera, or whose match is in doubt, stay unknown.
class StereoMatcher {
 public:
  explicit StereoMatcher(int count) : count_(count) {}

  Disparity match(const cv::Mat1b& left, const cv::Mat1b& right);

  /// All that the last match() learnt before it put a sigma on it.
  [[nodiscard]] const MatchEvidence& evidence() const { return evidence_; }

 private:
  int count_;
  SemiGlobalScratch scratch_;
  SubPixelFitter fitter_;
  MatchEvidence evidence_;
};

}  // namespace sigmaslam
