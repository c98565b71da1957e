#include "volume/ray_pyramid.h"

namespace sigmaslam {
namespace {

constexpr double kMaxTileAngle = 0.012;  // rad; at the default range, well under a block

/// A level `bits` coarser than a grid of `width` by `height`, whose tiles `tile_at(x, y)` gives.
template <class TileAt>
RayPyramid::Level reduce(int width, int height, int shift, int bits, TileAt tile_at) {
  RayPyramid::Level level{shift + bits, ((width - 1) >> bits) + 1, ((height - 1) >> bits) + 1};
  level.tiles.reserve(level.width * level.height);
  for (int row = 0; row < level.height; ++row) {
    for (int column = 0; column < level.width; ++column) {
      RayPyramid::Tile tile;
      const int end_x = std::min((column + 1) << bits, width);
      const int end_y = std::min((row + 1) << bits, height);
      for (int y = row << bits; y < end_y; ++y) {
        for (int x = column << bits; x < end_x; ++x) tile.add(tile_at(x, y));
      }
      level.tiles.push_back(tile);
    }
  }
  return level;
}

}  // namespace

RayPyramid::RayPyramid(const RayImage& image) {
  int bits = 0;
  while ((2 << bits) < kMaxTileAngle * image.camera.fx && (2 << bits) < image.rays.cols) ++bits;
  levels_.push_back(reduce(image.rays.cols, image.rays.rows, 0, bits, [&](int x, int y) {
    const Ray ray = image.rays(y, x);
    const int sigma = ray_sigma(ray);
    return Tile{ray_depth(ray) - kRampSigmas * sigma, ray_depth(ray) + kThicknessSigmas * sigma,
                sigma, sigma > 0 ? ray : kNoSurface};
  }));
  while (levels_.back().tiles.size() > 1) {
    const Level& fine = levels_.back();
    levels_.push_back(reduce(fine.width, fine.height, fine.shift, 1,
                             [&](int x, int y) { return fine.tiles[y * fine.width + x]; }));
  }
}

RayPyramid::Tile RayPyramid::over(int x0, int y0, int x1, int y1) const {
  const int span = std::max(x1 - x0, y1 - y0);
  const Level* level = levels_.data();
  while (span >> level->shift > 2) ++level;
  Tile tile;
  for (int y = y0 >> level->shift; y <= y1 >> level->shift; ++y) {
    for (int x = x0 >> level->shift; x <= x1 >> level->shift; ++x) {
      tile.add(level->tiles[y * level->width + x]);
    }
  }
  return tile;
}

}  // namespace sigmaslam
