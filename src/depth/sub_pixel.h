#pragma once

#include <opencv2/core/mat.hpp>

#include "depth/surface_sum.h"

namespace sigmaslam {

/// The sums run over the pixel's window, on its own surface.
struct SubPixelFit {
  cv::Mat1f disparity;
  cv::Mat1f support;   // the number of pixels
  cv::Mat1f texture;   // the sum of squared horizontal gradients, each capped, (grey levels / px)^2
  cv::Mat1f residual;  // the sum of squared brightness differences that remain
};

/// Refines whole disparities by Gauss-Newton steps on the pictures' brightness. A parabola through
/// the matcher's costs would pull them towards whole numbers, and make terraces of a floor.
class SubPixelFitter {
 public:
  /// Improves `fit.disparity`, and fills in the rest.
  void refine(const cv::Mat1b& left, const cv::Mat1b& right, SubPixelFit& fit);

 private:
  void measure_error(const cv::Mat1f& disparity);
  void cast_votes(const cv::Mat1f& disparity);

  // Kept between calls: fresh memory for them would cost more than the arithmetic.
  SurfaceSum window_;
  cv::Mat1f left_, right_, gradient_, total_weight_, error_, offset_;
};

}  // namespace sigmaslam
