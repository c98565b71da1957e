#pragma once

#include <opencv2/core/mat.hpp>

namespace sigmaslam {

/// Over the pixels that have a truth. A score with no pixels to go on is NaN.
struct DepthScores {
  double pixels = 0;
  double coverage = 0;  // the share that have an estimate
  double bad_1 = 0;     // the share that are unknown or wrong by more than 1

  // Over the pixels that also have an estimate:
  double mean_error = 0;
  double abs_rel = 0;  // the mean of |error| / truth
  double within_2_sigma = 0;

  /// Leave out ever more pixels, largest sigma first, and note the mean error of the rest. This is
  /// the area between that curve and the one for leaving out the largest errors first.
  double sparsification = 0;
  double constant_sparsification = 0;  // the same for a sigma that tells nothing
};

/// Scores disparity or depth. A truth is known where it is positive and finite, an estimate where
/// it is finite. The images have one size, but `sigma` may be empty.
DepthScores score_depth(const cv::Mat1f& estimate, const cv::Mat1f& sigma, const cv::Mat1f& truth);

}  // namespace sigmaslam
