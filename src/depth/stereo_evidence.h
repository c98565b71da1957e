#pragma once

#include "depth/candidates.h"
#include "depth/stereo_matcher.h"

namespace sigmaslam {

/// Matches a rectified pair at full and at half size, and makes the stereo network's input of that.
/// Cell (x, y) of its grid is pixel (2 x, 2 y), and its values are pixels at full size.
class StereoEvidence {
 public:
  explicit StereoEvidence(int count) : fine_(count), coarse_(std::max(2, (count + 1) / 2)) {}

  /// The matcher's own result, at full size.
  const Disparity& match(const cv::Mat1b& left, const cv::Mat1b& right);

  /// For the pair of the last match(). The next call overwrites the result.
  const NetworkInput& gather();

 private:
  void measure_misfits();
  void price_candidates();

  StereoMatcher fine_, coarse_;
  cv::Mat1b left_, right_;
  Disparity matches_;
  GridMatches grid_;
  CandidateMaker maker_;
  NetworkInput input_;
};

/// The pixels on which the cells of a grid of that size lie. Cells past the edge repeat the last.
template <class Pixel>
cv::Mat_<Pixel> on_grid(const cv::Mat_<Pixel>& image, cv::Size grid) {
  cv::Mat_<Pixel> cells(grid);
  const int inside = (image.cols + 1) / 2;
  for (int y = 0; y < grid.height; ++y) {
    const Pixel* const from = image[2 * std::min(y, (image.rows - 1) / 2)];
    Pixel* const to = cells[y];
    for (int x = 0; x < inside; ++x) to[x] = from[2 * x];
    std::fill(to + inside, to + grid.width, to[inside - 1]);
  }
  return cells;
}

}  // namespace sigmaslam
