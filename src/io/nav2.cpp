#include "io/nav2.h"

#include <fmt/format.h>

namespace sigmaslam {

std::string nav2_yaml(const FloorGrid& grid) {
  // Grey 205 stands for 50 / 255 = 0.19608, so a higher free_thresh would read unknown as free.
  return fmt::format(
      "image: map.pgm\nmode: trinary\nresolution: {:.6f}\norigin: [{:.6f}, {:.6f}, 0.0]\n"
      "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n",
      grid.resolution, grid.origin.x(), grid.origin.y());
}

std::string nav2_pgm(const FloorGrid& grid) {
  std::string bytes = fmt::format("P5\n{} {}\n255\n", grid.width, grid.height);
  for (int y = grid.height - 1; y >= 0; --y) {
    for (int x = 0; x < grid.width; ++x) {
      const Occupancy cell = grid.cells[y * grid.width + x];
      const int grey = cell == Occupancy::kOccupied ? 0 : cell == Occupancy::kFree ? 254 : 205;
      bytes.push_back(static_cast<char>(grey));
    }
  }
  return bytes;
}

}  // namespace sigmaslam
