#pragma once

#include <span>
#include <vector>

#include "geometry/vectors.h"
#include "vision/pyramid.h"

namespace sigmaslam {

/// Square cells over a picture, to spread points evenly.
class CellGrid {
 public:
  /// Has about `cells` cells.
  CellGrid(int width, int height, int cells);

  [[nodiscard]] int size() const { return columns_ * rows_; }
  [[nodiscard]] int side() const { return side_; }
  [[nodiscard]] int cell_of(const Vec2& pixel) const;
  [[nodiscard]] cv::Rect area(int cell) const {
    return {cell % columns_ * side_, cell / columns_ * side_, side_, side_};
  }

 private:
  int side_;
  int columns_;
  int rows_;
};

/// The best place for a patch (Shi and Tomasi) in each cell that holds none of `taken`, away from
/// those and from each other. Cells with only noise or a straight edge give nothing.
std::vector<Vec2> find_corners(const Pyramid& pyramid, const CellGrid& grid,
                               std::span<const Vec2> taken = {});

/// The picture without bright spots as small as a projector's dots.
cv::Mat1b without_dots(const cv::Mat1b& image);

}  // namespace sigmaslam
