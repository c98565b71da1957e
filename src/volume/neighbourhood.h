#pragma once

#include "volume/volume.h"

namespace sigmaslam {

/// The few blocks of a volume that one block of another, however turned, can touch. Each is looked
/// up once, and coordinates in it are small and positive.
class Neighbourhood {
 public:
  /// Points may lie up to 14 voxels beyond `lowest`, which is in voxels, along each axis.
  Neighbourhood(VolumeReader& reader, const Vec3& lowest)
      : reader_(reader),
        first_(shifted(floor_index(lowest) - kStencilReach, kBlockBits) * kBlockVoxels) {}

  [[nodiscard]] Eigen::Vector3f local(const Vec3& point) const {
    return (point.array() - first_.cast<double>()).cast<float>();
  }

  /// The known cells round a local point, blended. Unknown if its own cell is.
  Cell interpolate(const Eigen::Vector3f& point) {
    const int own_x = static_cast<int>(point.x());
    const int own_y = static_cast<int>(point.y());
    const int own_z = static_cast<int>(point.z());
    const Block& home = block(own_x, own_y, own_z);
    const Cell& own = home.at({own_x, own_y, own_z});
    // A large free cell must not be drawn towards a surface that lies beside it.
    if (!own.known() || own.clear() || home.level == kCoarsestLevel) return own;

    const Pair xs(point.x(), home.level);
    const Pair ys(point.y(), home.level);
    const Pair zs(point.z(), home.level);
    CellMean mean;
    for (int k = 0; k < 2; ++k) {
      for (int j = 0; j < 2; ++j) {
        for (int i = 0; i < 2; ++i) {
          const float share = xs.shares[i] * (ys.shares[j] * zs.shares[k]);
          if (share < kLeastShare) continue;
          const int x = xs.voxels[i];
          const int y = ys.voxels[j];
          const int z = zs.voxels[k];
          mean.add(block(x, y, z).at({x, y, z}), share);
        }
      }
    }
    return mean.mean();
  }

 private:
  static constexpr int kStencilReach = 4;  // voxels, at the coarsest level that is blended
  static constexpr int kSide = 4;          // blocks
  static constexpr float kLeastShare = 1e-3F;

  /// Along one axis, the two cells whose centres surround a point. The voxel in the middle of each
  /// stands for it where the cells are finer.
  struct Pair {
    Pair(float point, int level) {
      const int size = 1 << level;
      const float position = point / static_cast<float>(size) - 0.5F;
      const int first = static_cast<int>(position);
      const float far = position - static_cast<float>(first);
      voxels = {first * size + size / 2, (first + 1) * size + size / 2};
      shares = {1 - far, far};
    }

    std::array<int, 2> voxels{};
    std::array<float, 2> shares{};
  };

  const Block& block(int x, int y, int z) {
    const int index = (x >> kBlockBits) + kSide * ((y >> kBlockBits) + kSide * (z >> kBlockBits));
    if ((is_read_ >> index & 1) == 0) [[unlikely]] {
      blocks_[index] = reader_.block(first_ + Index3(x, y, z));
      is_read_ |= std::uint64_t{1} << index;
    }
    return blocks_[index];
  }

  VolumeReader& reader_;
  Index3 first_;
  std::uint64_t is_read_ = 0;  // a bit for each block
  std::array<Block, kSide * kSide * kSide> blocks_;
};

}  // namespace sigmaslam
