#pragma once

#include <optional>
#include <string>

#include "data/floor_grid.h"
#include "volume/volume.h"

namespace sigmaslam {

/// The heights above the floor at which something is an obstacle, m.
struct HeightBand {
  double low = 0.15;
  double high = 1.5;
};

struct FloorPlan {
  std::optional<FloorGrid> grid;
  std::string reason;  // for people, why there is no grid
};

/// Finds the floor, the lowest large level surface that faces up, and cuts the band above it. A
/// cell is occupied if any of its column is, and free if none is and enough of it was seen.
/// `up` is in the volume's frame, and must lie along z.
FloorPlan make_floor_plan(const Volume& volume, const Vec3& up, const HeightBand& band);

}  // namespace sigmaslam
