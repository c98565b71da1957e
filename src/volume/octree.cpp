#include "volume/octree.h"

namespace sigmaslam {
namespace {

constexpr int kRootSize = 1 << Octree::kDepth;

Eigen::AlignedBox3i chunks_in(const Index3& first, int size) {
  return {shifted(first, kChunkBits).matrix(), shifted(first + size - 1, kChunkBits).matrix()};
}

/// Gives a cube's two bits, and appends its inner nodes if it is not the same all over.
int encode(const Volume& volume, VolumeReader& reader, const Index3& first, int size,
           std::vector<std::uint16_t>& nodes) {
  constexpr int kUnknown = static_cast<int>(Occupancy::kUnknown);
  if (size <= kBlockVoxels) {
    const Block block = reader.block(first);
    if (size == 1 << block.level) return static_cast<int>(block.at(first).occupancy());
  } else if (size == kChunkVoxels ? volume.find(shifted(first, kChunkBits)) == nullptr
                                  : !volume.chunk_bounds().intersects(chunks_in(first, size))) {
    return kUnknown;
  }
  const std::size_t node = nodes.size();
  nodes.push_back(0);
  for (int child = 0; child < 8; ++child) {
    const Index3 corner = first + unflatten(child, 1) * (size / 2);
    const int code = encode(volume, reader, corner, size / 2, nodes);
    nodes[node] |= code << (2 * child);
  }
  constexpr int kEachChild = 0x5555;
  const int code = nodes[node] & 3;
  if (code == Octree::kInner || nodes[node] != code * kEachChild) return Octree::kInner;
  nodes.pop_back();
  return code;
}

}  // namespace

std::optional<Octree> make_octree(const Volume& volume) {
  const Index3 first = Index3::Constant(-kRootSize / 2);
  if (!chunks_in(first, kRootSize).contains(volume.chunk_bounds())) return std::nullopt;
  Octree tree{volume.voxel_size()};
  VolumeReader reader(volume);
  encode(volume, reader, first, kRootSize, tree.nodes);
  return tree;
}

}  // namespace sigmaslam
