#pragma once

#include <cstdint>
#include <vector>

namespace sigmaslam {

/// The map as an occupancy octree whose root is centred on the world's origin.
struct Octree {
  static constexpr int kDepth = 16;
  static constexpr int kInner = 3;

  double resolution = 0;  // of the smallest leaves, m

  /// The inner nodes, depth first. Each has two bits for each child, with x fastest from the lowest
  /// bits: an Occupancy, or kInner.
  std::vector<std::uint16_t> nodes;
};

}  // namespace sigmaslam
