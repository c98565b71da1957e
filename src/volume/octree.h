#pragma once

#include "data/octree.h"
#include "volume/volume.h"

namespace sigmaslam {

/// Nothing if the volume reaches farther from its origin than an Octree does.
std::optional<Octree> make_octree(const Volume& volume);

}  // namespace sigmaslam
