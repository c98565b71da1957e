#include "volume/fusion.h"

#include <tbb/parallel_for.h>

#include <map>

#include "volume/neighbourhood.h"

namespace sigmaslam {
namespace {

constexpr std::size_t kBatchChunks = 64;

void add_cell(const Cell& other, float max_weight, Cell& cell) {
  if (!other.known()) return;
  const float weight = cell.weight + other.weight;
  cell.log_odds =
      nearest_int(cell.log_odds + (other.log_odds - cell.log_odds) * (other.weight / weight));
  cell.weight = nearest_int(std::min(weight, max_weight * Cell::kWeightSteps));
  if (other.hits == 0) return;
  const float gain = cell.hits == 0 ? 1 : other.weight / weight;
  for (int i = 0; i < 3; ++i) {
    cell.colour[i] = nearest_int(cell.colour[i] + (other.colour[i] - cell.colour[i]) * gain);
  }
  cell.hits = std::min(cell.hits + other.hits, UINT8_MAX);
}

/// A source as the target sees it. Lengths are in voxels.
class Resampler {
 public:
  explicit Resampler(const PlacedVolume& source)
      : reader_(*source.volume), generation_(source.generation) {
    rotation_ = source.volume_from_target.rotationMatrix();
    translation_ = source.volume_from_target.translation() / source.volume->voxel_size();
    half_extent_ = rotation_.cwiseAbs() * Vec3::Constant(0.5 * (kBlockVoxels - 1));
  }

  [[nodiscard]] int generation() const { return generation_; }

  /// The level that a block of the target needs, or nothing if the source knows nothing there.
  std::optional<int> level_for(const Index3& first) {
    const Vec3 centre = in_source(first, 0.5 * kBlockVoxels);
    int level = kCoarsestLevel;
    bool any_known = false;
    bool any_unknown = false;
    for_each_index(shifted(floor_index(centre - half_extent_), kBlockBits),
                   shifted(floor_index(centre + half_extent_), kBlockBits),
                   [&](const Index3& index) {
                     const Block block = reader_.block(index * kBlockVoxels);
                     level = std::min(level, block.level);
                     (block.absent() ? any_unknown : any_known) = true;
                   });
    if (!any_known) return std::nullopt;
    return any_unknown ? std::min(level, kCoarsestLevel - 1) : level;
  }

  void add_to(const Index3& first, int level, float max_weight, std::span<Cell> cells) {
    const int side = kBlockVoxels >> level;
    const Vec3 centre = in_source(first, 0.5 * kBlockVoxels);
    Neighbourhood source(reader_, centre - half_extent_);
    const Eigen::Matrix3f steps = rotation_.cast<float>() * (1 << level);
    const Eigen::Vector3f origin = source.local(in_source(first, 0.5 * (1 << level)));
    Cell* cell = cells.data();
    for (int z = 0; z < side; ++z) {
      for (int y = 0; y < side; ++y) {
        const Eigen::Vector3f row = origin + steps.col(1) * y + steps.col(2) * z;
        for (int x = 0; x < side; ++x) {
          add_cell(source.interpolate(row + steps.col(0) * x), max_weight, *cell++);
        }
      }
    }
  }

 private:
  [[nodiscard]] Vec3 in_source(const Index3& voxel, double offset) const {
    return rotation_ * (voxel.cast<double>() + offset).matrix() + translation_;
  }

  VolumeReader reader_;
  int generation_;
  Mat3 rotation_;
  Vec3 translation_;
  Vec3 half_extent_;  // of the voxel centres of a target block, along the source's axes
};

void fuse_block(const std::vector<Resampler*>& sources, const Index3& first, int level,
                const FusionRule& rule, std::span<Cell> cells) {
  auto source = sources.begin();
  const auto add_generation = [&](int generation, std::span<Cell> sum) {
    while (source != sources.end() && (*source)->generation() == generation) {
      (*source++)->add_to(first, level, rule.max_weight, sum);
    }
  };
  add_generation(rule.generation, cells);
  while (source != sources.end()) {
    std::array<Cell, cells_at(0)> later;
    add_generation((*source)->generation(), later);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (rule.corrects_only && !contradict(cells[i], later[i])) continue;
      cells[i] = discounted(cells[i], later[i]);
      add_cell(later[i], rule.max_weight, cells[i]);
    }
  }
}

void fuse_chunk(const Index3& index, const std::vector<const PlacedVolume*>& sources,
                const FusionRule& rule, Chunk& chunk) {
  std::vector<Resampler> resamplers;
  resamplers.reserve(sources.size());
  for (const PlacedVolume* source : sources) resamplers.emplace_back(*source);
  std::vector<Resampler*> present;
  for (int slot = 0; slot < kChunkBlocks; ++slot) {
    const Index3 first = index * kChunkVoxels + unflatten(slot, 3) * kBlockVoxels;
    if (rule.corrects_only && chunk.block(slot).absent()) continue;
    int level = chunk.block(slot).level;
    present.clear();
    for (Resampler& resampler : resamplers) {
      const auto needed = resampler.level_for(first);
      if (!needed) continue;
      level = std::min(level, *needed);
      present.push_back(&resampler);
    }
    if (!present.empty()) fuse_block(present, first, level, rule, chunk.refine(slot, level));
  }
  chunk.compact();
}

}  // namespace

Box transformed(const Pose& outer_from_inner, const Box& box) {
  const Vec3 centre = outer_from_inner * box.center();
  const Vec3 half = outer_from_inner.rotationMatrix().cwiseAbs() * box.sizes() / 2;
  return {centre - half, centre + half};
}

void fuse(std::span<const PlacedVolume> sources, const FusionRule& rule, Volume& target,
          const std::function<void()>& after_batch) {
  const double voxel = target.voxel_size();
  std::map<Volume::Key, std::vector<const PlacedVolume*>> sources_of;
  for (const PlacedVolume& source : sources) {
    for (const auto& [key, chunk] : source.volume->chunks()) {
      const Box box =
          transformed(source.volume_from_target.inverse(),
                      box_of_chunks(Eigen::AlignedBox3i(Eigen::Vector3i(key.data())), voxel));
      for_each_index(shifted(floor_index(box.min().array() / voxel + 0.5), kChunkBits),
                     shifted(floor_index(box.max().array() / voxel - 0.5), kChunkBits),
                     [&](const Index3& index) {
                       if (rule.corrects_only && target.find(index) == nullptr) return;
                       auto& list = sources_of[Volume::key(index)];
                       if (list.empty() || list.back() != &source) list.push_back(&source);
                     });
    }
  }
  std::vector<Index3> indices;
  for (const auto& [key, list] : sources_of) target.obtain(indices.emplace_back(key.data()));
  for (std::size_t start = 0; start < indices.size(); start += kBatchChunks) {
    tbb::parallel_for(start, std::min(start + kBatchChunks, indices.size()), [&](std::size_t i) {
      const Index3& index = indices[i];
      fuse_chunk(index, sources_of.at(Volume::key(index)), rule, target.obtain(index));
    });
    if (after_batch) after_batch();
  }
}

}  // namespace sigmaslam
