#pragma once

#include <string>

#include "data/floor_grid.h"

namespace sigmaslam {

/// The bytes of map.yaml, for Nav2's map server. It names map.pgm as its image.
std::string nav2_yaml(const FloorGrid& grid);

/// The bytes of map.pgm: black is occupied, white free and grey unknown; the world's y points up.
std::string nav2_pgm(const FloorGrid& grid);

}  // namespace sigmaslam
