#include "io/octomap.h"

#include <fmt/format.h>

#include <bit>

namespace sigmaslam {

std::string octomap_bytes(const Octree& tree) {
  std::size_t count = tree.nodes.empty() ? 0 : 1;  // the root, and each child that is not unknown
  for (const unsigned node : tree.nodes) count += std::popcount((node | node >> 1) & 0x5555);
  std::string bytes = fmt::format(
      "# Octomap OcTree binary file\nid OcTree\nsize {}\nres {}\ndata\n", count, tree.resolution);
  for (const unsigned node : tree.nodes) {
    bytes.push_back(static_cast<char>(node & 0xFF));
    bytes.push_back(static_cast<char>(node >> 8));
  }
  return bytes;
}

}  // namespace sigmaslam
