#include "volume/volume.h"

#include "volume/sensor_model.h"
#include "volume/trilinear.h"

namespace sigmaslam {
namespace {

/// The eight cells of one level whose centres surround a point.
struct Stencil {
  Stencil(const Vec3& point, int level) : size(1 << level) {
    const Vec3 position = point.array() / size - 0.5;
    first = floor_index(position);
    far = (position.array() - first.cast<double>()).cast<float>();
  }

  /// The voxel in the middle of a corner's cell, which stands for it where the cells are finer.
  [[nodiscard]] Index3 voxel(int corner) const {
    return (first + unflatten(corner, 1)) * size + size / 2;
  }

  int size;
  Index3 first;
  Eigen::Array3f far;
};

}  // namespace

Volume::Volume(const Volume& other, std::pmr::memory_resource* memory)
    : voxel_size_(other.voxel_size_), chunk_bounds_(other.chunk_bounds_) {
  chunks_.reserve(other.chunks_.size());
  for (const auto& [key, chunk] : other.chunks_) chunks_.try_emplace(key, chunk, memory);
}

void Volume::compact() {
  for (auto& [key, chunk] : chunks_) chunk.compact();
  std::erase_if(chunks_, [](const auto& entry) { return entry.second.empty(); });
}

std::size_t Volume::bytes() const {
  std::size_t sum = 0;
  for (const auto& [key, chunk] : chunks_) sum += chunk.bytes();
  return sum;
}

Contents VolumeReader::contents(const Index3& low, const Index3& high) {
  Contents found;
  for_each_index(shifted(low, kBlockBits), shifted(high, kBlockBits), [&](const Index3& index) {
    const Index3 first = index * kBlockVoxels;
    const Block here = block(first);
    for_each_index(
        shifted(low.max(first), here.level),
        shifted(high.min(first + kBlockVoxels - 1), here.level), [&](const Index3& at) {
          const Cell& cell = here.at(at * (1 << here.level));
          (cell.free() ? found.free : cell.known() ? found.occupied : found.unknown) = true;
        });
  });
  return found;
}

std::optional<NearestSurface> VolumeReader::nearest_surface(const Vec3& point) {
  const Vec3 in_voxels = point / volume_->voxel_size();
  const Stencil stencil(in_voxels, block(floor_index(in_voxels)).level);
  std::array<double, 8> corners{};
  int hits = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const Cell& at_corner = cell(stencil.voxel(corner));
    if (!at_corner.known()) return std::nullopt;
    corners[corner] = at_corner.log_odds / Cell::kLogOddsSteps;
    hits += at_corner.hits;
  }
  const auto [log_odds, gradient] = trilinear(corners, stencil.far.cast<double>());
  if (hits == 0 || gradient.isZero()) return std::nullopt;
  const double run =
      stencil.size * volume_->voxel_size() / gradient.norm();  // m for each unit of L
  return NearestSurface{-log_odds * run, -gradient.normalized(), -kFreeLogOdds / kRampSigmas * run};
}

}  // namespace sigmaslam
