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

  explicit SurfaceSum(const cv::Mat1f& disparity);

  [[nodiscard]] cv::Mat1f operator()(const cv::Mat1f& values);

 private:
  cv::Rect inside_;
  cv::Mat1f disparity_, values_, row_sums_;  // with a border round inside_
};

}  // namespace sigmaslam
