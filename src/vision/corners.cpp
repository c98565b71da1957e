#include "vision/corners.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace sigmaslam {

CellGrid::CellGrid(int width, int height, int cells)
    : side_(std::max(12, 2 * static_cast<int>(std::lround(std::sqrt(width * height / cells) / 2)))),
      columns_((width + side_ - 1) / side_),
      rows_((height + side_ - 1) / side_) {}

int CellGrid::cell_of(const Vec2& pixel) const {
  return std::clamp(static_cast<int>(pixel.y()) / side_, 0, rows_ - 1) * columns_ +
         std::clamp(static_cast<int>(pixel.x()) / side_, 0, columns_ - 1);
}

std::vector<Vec2> find_corners(const Pyramid& pyramid, const CellGrid& grid,
                               std::span<const Vec2> taken) {
  // At half size the detector's support matches a patch, and costs a quarter.
  constexpr int kMargin = 4;
  constexpr double kMinGradient = 1.5;  // grey levels a half-size pixel, the weaker way
  constexpr double kMinStrength =
      4 * kMinGradient * kMinGradient / (255 * 255);  // in OpenCV's scale
  cv::Mat1f strength;
  cv::cornerMinEigenVal(pyramid.image(1), strength, 3, 3, cv::BORDER_REPLICATE);

  std::vector<bool> occupied(grid.size());
  const auto take = [&](const Vec2& pixel) {
    occupied[grid.cell_of(pixel)] = true;
    const cv::Point centre(static_cast<int>(pixel.x() / 2), static_cast<int>(pixel.y() / 2));
    cv::circle(strength, centre, std::max(3, grid.side() / 5), 0, cv::FILLED);
  };
  std::ranges::for_each(taken, take);

  std::vector<Vec2> corners;
  const cv::Rect inner(kMargin, kMargin, strength.cols - 2 * kMargin, strength.rows - 2 * kMargin);
  for (int cell = 0; cell < grid.size(); ++cell) {
    const cv::Rect full = grid.area(cell);
    const cv::Rect area = cv::Rect(full.tl() / 2, full.size() / 2) & inner;
    if (occupied[cell] || area.empty()) continue;
    double best = 0;
    cv::Point place;
    cv::minMaxLoc(strength(area), nullptr, &best, nullptr, &place);
    if (best < kMinStrength) continue;
    corners.emplace_back(2 * (area.x + place.x), 2 * (area.y + place.y));
    take(corners.back());
  }
  return corners;
}

cv::Mat1b without_dots(const cv::Mat1b& image) {
  const int side = std::max(5, image.cols / 128 | 1);
  cv::Mat1b opened;
  cv::morphologyEx(image, opened, cv::MORPH_OPEN,
                   cv::getStructuringElement(cv::MORPH_RECT, {side, side}));
  return opened;
}

}  // namespace sigmaslam
