#pragma once

#include <opencv2/core/mat.hpp>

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
SubPixelFit fit_sub_pixel(const cv::Mat1b& left, const cv::Mat1b& right, const cv::Mat1f& whole);

}  // namespace sigmaslam
