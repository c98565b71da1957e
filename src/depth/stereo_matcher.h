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

  /// All that match() learns before it puts a sigma on it. The next call overwrites it.
  const MatchEvidence& gather_evidence(const cv::Mat1b& left, const cv::Mat1b& right);

 private:
  int count_;
  SemiGlobalScratch scratch_;
  SubPixelFitter fitter_;
  MatchEvidence evidence_;
};

}  // namespace sigmaslam
