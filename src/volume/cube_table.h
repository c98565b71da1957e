#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace sigmaslam {

/// An edge of a cube that the surface crosses; free here means outside the surface.
/// Corner i lies at (i & 1, i >> 1 & 1, i >> 2).
struct CubeEdge {
  std::uint8_t free = 0;
  std::uint8_t solid = 0;
};

struct CubeCase {
  std::vector<CubeEdge> edges;
  std::vector<std::array<std::uint8_t, 3>> triangles;  // into `edges`; they face the free corners
};

/// The marching-cubes cases; bit i of the index is set if corner i is free. What is cut on a face
/// depends on that face's corners alone, so neighbouring cubes always meet.
const std::array<CubeCase, 256>& cube_cases();

}  // namespace sigmaslam
