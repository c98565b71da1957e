#pragma once

#include "data/mesh.h"
#include "volume/volume.h"

namespace sigmaslam {

/// The surface L = 0 where it was measured, without small loose pieces. Marching cubes run between
/// the centres of the cells, whatever their sizes, so there are no cracks where the level changes.
Mesh surface_mesh(const Volume& volume);

}  // namespace sigmaslam
