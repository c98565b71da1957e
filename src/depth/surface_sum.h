#pragma once

#include <opencv2/core/mat.hpp>

namespace sigmaslam {

/// Sums over each pixel's window that leave out other surfaces, so that nothing leaks across a
/// depth edge. A sum runs along rows and then along columns; in each, a neighbour counts if its
/// disparity is within kTolerance of the pixel's. An infinite disparity matches none, not even
/// itself.
class SurfaceSum {
 public:
  static constexpr int kRadius = 4;
  static constexpr float kTolerance = 1.5F;  // px

  void set_disparity(const cv::Mat1f& disparity);

  /// Where to put the values to be summed. It has the disparity's size, and is not continuous.
  [[nodiscard]] cv::Mat1f values() { return values_(inside_); }

  void sum(cv::Mat1f& sums);

 private:
  cv::Rect inside_;
  cv::Mat1f disparity_, values_, row_sums_;  // with a border round inside_
};

}  // namespace sigmaslam
