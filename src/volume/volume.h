#pragma once

#include <ankerl/unordered_dense.h>

#include <Eigen/Geometry>
#include <optional>

#include "geometry/vectors.h"
#include "volume/chunk.h"

namespace sigmaslam {

using Box = Eigen::AlignedBox3d;

/// Beyond this a mesh's single-precision coordinates are coarser than a centimetre; m.
constexpr double kMaxCoordinate = 1e5;

inline bool is_mappable(const Vec3& point) { return (point.array().abs() < kMaxCoordinate).all(); }

/// The same with room for what is seen from the edge.
inline bool is_near_mappable(const Box& box) {
  return is_mappable(box.min() / 2) && is_mappable(box.max() / 2);
}

/// The voxel that holds a point given in voxels.
inline Index3 floor_index(const Vec3& point) {
  const auto floor = [](double value) {
    const int truncated = static_cast<int>(value);
    return truncated - (value < truncated ? 1 : 0);
  };
  return {floor(point.x()), floor(point.y()), floor(point.z())};
}

/// Calls `visit` with each index from `low` to `high`, both included.
template <class Visit>
void for_each_index(const Index3& low, const Index3& high, Visit visit) {
  for (int z = low.z(); z <= high.z(); ++z) {
    for (int y = low.y(); y <= high.y(); ++y) {
      for (int x = low.x(); x <= high.x(); ++x) visit(Index3(x, y, z));
    }
  }
}

/// The space that a range of chunks takes up, m.
inline Box box_of_chunks(const Eigen::AlignedBox3i& chunks, double voxel_size) {
  const double side = kChunkVoxels * voxel_size;
  return {side * chunks.min().cast<double>(), side * (chunks.max().cast<double>() + Vec3::Ones())};
}

/// A sparse occupancy volume: fine cells at surfaces, coarse ones in free space, none elsewhere.
/// Voxel (0, 0, 0) has its lowest corner at the origin.
class Volume {
 public:
  using Key = std::array<int, 3>;

  struct KeyHash {
    std::uint64_t operator()(const Key& key) const {
      return (key[0] * 0x9E3779B1ULL + key[1]) * 0x85EBCA77ULL + key[2];
    }
  };

  static Key key(const Index3& index) { return {index.x(), index.y(), index.z()}; }

  using Chunks = ankerl::unordered_dense::map<Key, Chunk, KeyHash>;  // in order of insertion

  explicit Volume(double voxel_size) : voxel_size_(voxel_size) {}

  /// A copy whose cells lie in `memory`, which must outlive it.
  Volume(const Volume& other, std::pmr::memory_resource* memory);

  [[nodiscard]] double voxel_size() const { return voxel_size_; }
  [[nodiscard]] const Chunks& chunks() const { return chunks_; }

  /// Holds the indices of all chunks.
  [[nodiscard]] const Eigen::AlignedBox3i& chunk_bounds() const { return chunk_bounds_; }

  [[nodiscard]] const Chunk* find(const Index3& chunk) const {
    if (!chunk_bounds_.contains(chunk.matrix())) return nullptr;
    const auto found = chunks_.find(key(chunk));
    return found == chunks_.end() ? nullptr : &found->second;
  }

  /// Adds the chunk if it is new, which moves the others.
  Chunk& obtain(const Index3& chunk) {
    const auto [entry, is_new] = chunks_.try_emplace(key(chunk));
    if (is_new) chunk_bounds_.extend(chunk.matrix());
    return entry->second;
  }

  /// Calls `visit(first_voxel, block)` for each block that holds anything.
  template <class Visit>
  void for_each_block(Visit visit) const {
    for (const auto& [key, chunk] : chunks_) {
      for (int slot = 0; slot < kChunkBlocks; ++slot) {
        const Block block = chunk.block(slot);
        if (block.absent()) continue;
        visit(Index3(Index3(key.data()) * kChunkVoxels + unflatten(slot, 3) * kBlockVoxels), block);
      }
    }
  }

  /// The centre of a cell, m.
  [[nodiscard]] Vec3 centre(const Index3& first_voxel, int level) const {
    return (first_voxel.cast<double>() + 0.5 * (1 << level)) * voxel_size_;
  }

  /// Coarsens what holds no surface, and gives spare memory back.
  void compact();

  [[nodiscard]] std::size_t bytes() const;

 private:
  double voxel_size_;
  Chunks chunks_;
  Eigen::AlignedBox3i chunk_bounds_;
};

/// The surface L = 0 as seen from a point near it (equations 6 and 7).
struct NearestSurface {
  double distance = 0;  // m; negative behind it
  Vec3 outward;         // its unit normal
  double sigma = 0;     // sigma_map, m
};

/// Which kinds of cell a region holds.
struct Contents {
  bool occupied = false;
  bool unknown = false;
  bool free = false;
};

/// Reads a volume, fastest when one place follows a near one. It lasts until the volume changes.
class VolumeReader {
 public:
  explicit VolumeReader(const Volume& volume) : volume_(&volume) {}

  /// The block that holds a voxel.
  Block block(const Index3& voxel) {
    const Index3 chunk = shifted(voxel, kChunkBits);
    if (chunk.x() != chunk_index_.x() || chunk.y() != chunk_index_.y() ||
        chunk.z() != chunk_index_.z()) {
      chunk_index_ = chunk;
      chunk_ = volume_->find(chunk);
    }
    return chunk_ == nullptr ? Block() : chunk_->block(slot_of(voxel));
  }

  const Cell& cell(const Index3& voxel) { return block(voxel).at(voxel); }

  /// The cell that holds a point, given in metres.
  const Cell& cell_at(const Vec3& point) {
    return cell(floor_index(point / volume_->voxel_size()));
  }

  /// Of the voxels from `low` to `high`, both included.
  Contents contents(const Index3& low, const Index3& high);

  /// By the trilinear field at a point, given in metres. Nothing unless all eight cells round it
  /// are known, and some have measured a surface.
  std::optional<NearestSurface> nearest_surface(const Vec3& point);

 private:
  const Volume* volume_;
  Index3 chunk_index_ = Index3::Constant(INT_MAX);
  const Chunk* chunk_ = nullptr;
};

}  // namespace sigmaslam
