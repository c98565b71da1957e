#pragma once

#include <cstdint>
#include <vector>

#include "geometry/vectors.h"

namespace sigmaslam {

enum class Occupancy : std::uint8_t { kUnknown, kFree, kOccupied };

/// The map seen from above, along the world's x and y.
struct FloorGrid {
  int width = 0;
  int height = 0;
  double resolution = 0;         // m
  Vec2 origin = Vec2::Zero();    // the outer corner of cell (0, 0), m
  double floor_height = 0;       // the world's z at the floor, m
  std::vector<Occupancy> cells;  // cell (x, y) is at y * width + x
};

}  // namespace sigmaslam
