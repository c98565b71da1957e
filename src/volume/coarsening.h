#pragma once

#include "data/floor_grid.h"
#include "data/mesh.h"
#include "volume/volume.h"

namespace sigmaslam {

// The map's views in larger cells of any size, m. A cell is occupied if any part of it is, and free
// only if all of it is.

/// It holds occupancy alone: there is no surface to mesh.
Volume coarsened(const Volume& fine, double resolution);

FloorGrid coarsened(const FloorGrid& fine, double resolution);

/// The vertices in each cell become one, at their mean.
Mesh coarsened(const Mesh& fine, double resolution);

}  // namespace sigmaslam
