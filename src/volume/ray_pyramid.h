#pragma once

#include <vector>

#include "volume/kernels.h"

namespace sigmaslam {

/// Minima and maxima over ever larger tiles of a ray image, to judge a whole cube at once.
class RayPyramid {
 public:
  /// Depths in mm.
  struct Tile {
    int clear_to = INT_MAX;  // every pixel gives l_min up to here
    int reach = 0;           // no pixel says anything beyond here
    int sigma = 0;           // the largest
    Ray nearest = kNoSurface;

    void add(const Tile& other) {
      clear_to = std::min(clear_to, other.clear_to);
      reach = std::max(reach, other.reach);
      sigma = std::max(sigma, other.sigma);
      nearest = std::min(nearest, other.nearest);
    }
  };

  struct Level {
    int shift = 0;  // a tile spans 2^shift pixels
    int width = 0;
    int height = 0;
    std::vector<Tile> tiles;
  };

  static constexpr Ray kNoSurface = ~Ray{0};

  explicit RayPyramid(const RayImage& image);

  [[nodiscard]] const Level& finest() const { return levels_.front(); }
  [[nodiscard]] const Tile& whole() const { return levels_.back().tiles[0]; }

  /// Covers at least the pixels from (x0, y0) to (x1, y1), which must lie in the image.
  [[nodiscard]] Tile over(int x0, int y0, int x1, int y1) const;

 private:
  std::vector<Level> levels_;
};

}  // namespace sigmaslam
