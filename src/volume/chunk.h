#pragma once

#include <Eigen/Core>
#include <array>
#include <memory_resource>
#include <span>
#include <vector>

#include "volume/cell.h"

namespace sigmaslam {

/// Counts voxels, blocks or chunks along x, y and z.
using Index3 = Eigen::Array3i;

/// A block spans 8 voxels each way, and a chunk 8 blocks. At level k a block's cells span 2^k
/// voxels.
constexpr int kBlockBits = 3;
constexpr int kChunkBits = 6;
constexpr int kBlockVoxels = 1 << kBlockBits;
constexpr int kChunkVoxels = 1 << kChunkBits;
constexpr int kChunkBlocks = 512;
constexpr int kCoarsestLevel = 3;

constexpr int cells_at(int level) { return 1 << (3 * (kBlockBits - level)); }

/// Divides by 2^bits, rounding down.
inline Index3 shifted(const Index3& index, int bits) {
  return {index.x() >> bits, index.y() >> bits, index.z() >> bits};
}

/// Where `index` falls in a repeating cube of 2^bits a side that is stored with x fastest.
inline int flatten(const Index3& index, int bits) {
  const int mask = (1 << bits) - 1;
  return (index.x() & mask) | (index.y() & mask) << bits | (index.z() & mask) << (2 * bits);
}

inline Index3 unflatten(int flat, int bits) {
  const int mask = (1 << bits) - 1;
  return {flat & mask, (flat >> bits) & mask, flat >> (2 * bits)};
}

/// Of the block that holds a voxel, in its chunk.
inline int slot_of(const Index3& voxel) {
  return flatten(shifted(voxel, kBlockBits), kChunkBits - kBlockBits);
}

inline constexpr Cell kUnknownCell;

/// A view of one block's cells. By default it is one unknown cell.
struct Block {
  const Cell* cells = &kUnknownCell;
  int level = kCoarsestLevel;

  [[nodiscard]] bool absent() const { return cells == &kUnknownCell; }
  [[nodiscard]] std::span<const Cell> all() const { return {cells, cells + cells_at(level)}; }

  /// Of a cell's first voxel from the block's.
  [[nodiscard]] Index3 offset(int cell) const {
    return unflatten(cell, kBlockBits - level) * (1 << level);
  }

  [[nodiscard]] const Cell& at(const Index3& voxel) const {
    return cells[flatten(shifted(voxel, level), kBlockBits - level)];
  }
};

/// A cube of blocks, each at a level of its own, in one array. A change voids all views.
class Chunk {
 public:
  Chunk() = default;

  /// A copy with no spare room.
  Chunk(const Chunk& other, std::pmr::memory_resource* memory);

  [[nodiscard]] Block block(int slot) const {
    const Entry entry = entries_[slot];
    if (entry == kAbsent) return {};
    return {&cells_[entry >> kLevelBits], static_cast<int>(entry & kLevelMask)};
  }

  /// Asks for the memory that block() reads.
  void prefetch(int slot) const { __builtin_prefetch(&entries_[slot]); }

  /// The block's cells, to change, after interpolating them down to `level` if they were coarser.
  std::span<Cell> refine(int slot, int level);

  /// Replaces the block with the cells of a coarser level, or with none.
  void coarsen(int slot, int level);

  /// Coarsens the blocks that hold no surface, and gives spare room back.
  void compact();

  [[nodiscard]] bool empty() const { return cells_.empty(); }
  [[nodiscard]] std::size_t bytes() const {
    return kChunkBlocks * sizeof(Entry) + cells_.capacity() * sizeof(Cell);
  }

 private:
  using Entry = std::uint32_t;  // the offset of a block's cells, then its level
  static constexpr int kLevelBits = 2;
  static constexpr Entry kLevelMask = 3;
  static constexpr Entry kAbsent = ~Entry{0};

  /// Moves the cells that are in use to a new array, with room for `spare` more.
  void repack(const Chunk& source, std::size_t spare);

  std::vector<Entry> entries_ = std::vector<Entry>(kChunkBlocks, kAbsent);
  std::pmr::vector<Cell> cells_;
};

}  // namespace sigmaslam
