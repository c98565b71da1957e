#pragma once

#include <array>
#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <span>

namespace sigmaslam {

namespace plane_sweep {

constexpr int kPlanes = 64;
constexpr int kMostDifference = 48;  // so that a view in which the point is hidden does little harm
constexpr int kCostScale = 5;        // of the mean difference, to fill a byte

// Half a view more is taken to give this share of the pixel's mean difference over all planes. So a
// plane that no view sees costs more than a match, and less than a mismatch.
constexpr float kUnseenShare = 0.75F;

}  // namespace plane_sweep

/// A picture as the sweep compares it.
struct SweepPicture {
  /// `seen` is 0 where the picture shows nothing of use.
  static SweepPicture of(const cv::Mat1b& grey, const cv::Mat1b& seen);

  cv::Mat1b grey;
  cv::Mat1b detail;  // less its local mean and over its local contrast, so free of the exposure

  /// Each pixel's detail and that of its right, lower and lower right neighbours, from the lowest
  /// byte up, so that one load serves an interpolation. 0 on the border and where unseen.
  cv::Mat1i quads;
};

/// Another view of the reference picture's scene. At inverse depth r, reference pixel (x, y) falls
/// on its pixel `homography * (x, y, 1) + r * epipole`, in homogeneous coordinates.
struct SweepSource {
  cv::Mat1i quads;
  cv::Matx33f homography;
  cv::Vec3f epipole;
};

/// The cost of each plane at each pixel, the planes of one pixel side by side: the mean capped
/// difference in detail over the sources that see the point.
void sweep_planes(const cv::Mat1b& detail, std::span<const SweepSource> sources,
                  const std::array<float, plane_sweep::kPlanes>& inverse_depths, cv::Mat1b& costs);

}  // namespace sigmaslam
