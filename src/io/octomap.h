#pragma once

#include <string>

#include "data/octree.h"

namespace sigmaslam {

/// OctoMap's binary format, `.bt`.
std::string octomap_bytes(const Octree& tree);

}  // namespace sigmaslam
