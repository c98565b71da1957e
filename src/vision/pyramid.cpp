#include "vision/pyramid.h"

#include <opencv2/imgproc.hpp>

#include "vision/smoothing.h"

namespace sigmaslam {

void Pyramid::assign(const cv::Mat1b& image) {
  if (levels_.empty() || levels_[0].size() != image.size()) {
    levels_.clear();
    for (cv::Size size = image.size(); levels_.size() < kLevels;
         size = {(size.width + 1) / 2, (size.height + 1) / 2}) {
      // The rows that are given up stay allocated: see Pixels.
      levels_.emplace_back(size.height + 2, size.width, std::uint8_t{0}).pop_back(2);
    }
  }
  // Bilinear interpolation is biased on detail as fine as a pixel, so take that out.
  smooth_lightly(image, levels_[0]);
  for (int level = 1; level < kLevels; ++level) {
    cv::pyrDown(levels_[level - 1], levels_[level], levels_[level].size(), cv::BORDER_REPLICATE);
  }
}

}  // namespace sigmaslam
