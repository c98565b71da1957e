#pragma once

#include <optional>

#include "depth/depth_options.h"
#include "depth/network.h"
#include "depth/stereo_evidence.h"

namespace sigmaslam {

/// The disparities 0 .. count - 1 of rectified pairs, by the method that the options name: the
/// matcher and the stereo network, the matcher alone, or a user's network alone.
class DisparityEstimator {
 public:
  /// Throws InputError for a model or a device that will not do.
  DisparityEstimator(int count, const DepthOptions& options);

  /// If false, colour is wasted on it, and the pictures must be grey.
  [[nodiscard]] bool takes_colour() const { return picture_network_.has_value(); }

  /// The pictures have 8 bits and one size.
  Disparity estimate(const cv::Mat& left, const cv::Mat& right);

  /// Not 0 where the last estimate rests on a match of that very pixel, and is no guess.
  [[nodiscard]] const cv::Mat1b& matched() const { return matched_; }

 private:
  Disparity find(const cv::Mat& left, const cv::Mat& right);

  bool has_constant_sigma_;
  StereoEvidence evidence_;
  std::optional<ChoiceNetwork> choice_network_;
  std::optional<PictureNetwork> picture_network_;
  cv::Mat1b matched_;
};

}  // namespace sigmaslam
