// The queries of SubmapSet. They read the submaps where they hang now, and keep no state.

#include "base/error.h"
#include "submaps/submap_set.h"

namespace sigmaslam {
namespace {

constexpr double kMaxFieldCells = 1 << 26;

/// What cells of one point say together, without their colours. They come in order of generation.
class Verdict {
 public:
  void add(const Cell& cell, int generation) {
    if (std::exchange(generation_, generation) != generation) end_generation();
    latest_.add(cell);
  }

  Occupancy finish() {
    end_generation();
    // The same as by the mean, without a division.
    const bool is_free = earlier_.log_odds <= (kHighestFree * earlier_.weight);
    return earlier_.weight == 0 ? Occupancy::kUnknown
           : is_free            ? Occupancy::kFree
                                : Occupancy::kOccupied;
  }

 private:
  static constexpr auto kHighestFree = static_cast<int>(kSafeLogOdds * Cell::kLogOddsSteps) - 1;

  struct Sum {
    void add(const Cell& cell) {
      weight += cell.weight;
      log_odds += std::int64_t{cell.log_odds} * cell.weight;
    }

    [[nodiscard]] Cell mean() const {
      if (weight == 0) return {};
      return {static_cast<std::int16_t>(log_odds / weight),
              static_cast<std::uint16_t>(std::min<std::int64_t>(weight, UINT16_MAX))};
    }

    std::int64_t weight = 0;
    std::int64_t log_odds = 0;
  };

  void end_generation() {
    if (earlier_.weight > 0) latest_.add(discounted(earlier_.mean(), latest_.mean()));
    earlier_ = std::exchange(latest_, {});
  }

  Sum earlier_;
  Sum latest_;
  int generation_ = 0;
};

/// Reads all submaps on the world's voxel grid.
class Survey {
 public:
  Survey(const SubmapSet& map, const std::vector<Submap>& submaps, double voxel_size)
      : map_(map), submaps_(submaps), voxel_size_(voxel_size) {}

  /// Calls `visit(first_voxel, size, occupancy)` for cubes that are not free, which together cover
  /// all such voxels that the shape touches, until it returns false. `bounds` holds the shape.
  template <class Touches, class Visit>
  void find_obstacles(const Box& bounds, Touches touches, Visit visit) const {
    const Index3 low = floor_index(bounds.min() / voxel_size_);
    const int extent = (floor_index(bounds.max() / voxel_size_) - low).maxCoeff();
    const int bits = std::bit_width(static_cast<unsigned>(extent));
    for (int i = 0; i < 8; ++i) {
      const Index3 first = (shifted(low, bits) + unflatten(i, 1)) * (1 << bits);
      if (!descend(first, 1 << bits, touches, visit)) return;
    }
  }

  template <class Touches>
  [[nodiscard]] Occupancy worst(const Box& bounds, Touches touches) const {
    if (bounds.isEmpty() || !is_mappable(bounds.min()) || !is_mappable(bounds.max())) {
      return Occupancy::kUnknown;
    }
    Occupancy found = Occupancy::kFree;
    find_obstacles(bounds, touches, [&](const Index3&, int, Occupancy occupancy) {
      found = occupancy;
      return occupancy != Occupancy::kOccupied;
    });
    return found;
  }

 private:
  template <class Touches, class Visit>
  bool descend(const Index3& first, int size, Touches& touches, Visit& visit) const {
    const Vec3 corner = first.cast<double>() * voxel_size_;
    const Box cube(corner, Vec3(corner.array() + size * voxel_size_));
    if (!touches(cube)) return true;
    const auto occupancy = size == 1 ? map_.occupancy(Vec3(cube.center())) : uniform(cube, size);
    if (occupancy) return *occupancy == Occupancy::kFree || visit(first, size, *occupancy);
    for (int child = 0; child < 8; ++child) {
      if (!descend(first + unflatten(child, 1) * (size / 2), size / 2, touches, visit))
        return false;
    }
    return true;
  }

  /// What all of a cube is, where that is quick to tell.
  [[nodiscard]] std::optional<Occupancy> uniform(const Box& cube, int size) const {
    const Vec3 inset = Vec3::Constant(voxel_size_ / 2);
    Occupancy result = Occupancy::kUnknown;
    bool any_known = false;
    for (const Submap& submap : submaps_) {
      const Box box =
          transformed(submap.volume_from_world(), {cube.min() + inset, cube.max() - inset});
      const Index3 low = floor_index(box.min() / voxel_size_);
      const Index3 high = floor_index(box.max() / voxel_size_);
      if (!submap.header().chunk_bounds.intersects(
              {shifted(low, kChunkBits).matrix(), shifted(high, kChunkBits).matrix()})) {
        continue;
      }
      if (size > kBlockVoxels) return std::nullopt;
      const Contents found = VolumeReader(submap.volume()).contents(low, high);
      if (found.occupied) return std::nullopt;
      any_known |= found.free;
      if (!found.unknown) result = Occupancy::kFree;
    }
    if (any_known && result != Occupancy::kFree) return std::nullopt;
    return result;
  }

  const SubmapSet& map_;
  const std::vector<Submap>& submaps_;
  double voxel_size_;
};

}  // namespace

Occupancy SubmapSet::occupancy(const Vec3& point) const {
  if (!is_mappable(point)) return Occupancy::kUnknown;
  // A look-up waits for memory twice. Each step is taken for several submaps, which wait together.
  struct Lookup {
    const Chunk* chunk;
    const Cell* cell;
    Index3 voxel;
    int generation;
  };
  std::array<Lookup, 16> batch;  // NOLINT(*-member-init): clearing it would cost more than a query
  Verdict verdict;
  for (auto submap = submaps_.begin(); submap != submaps_.end();) {
    auto* end = batch.begin();
    for (; submap != submaps_.end() && end != batch.end(); ++submap) {
      const Index3 voxel = submap->voxel_at(point);
      const Index3 index = shifted(voxel, kChunkBits);
      if (!submap->header().chunk_bounds.contains(index.matrix())) continue;
      const Chunk* chunk = submap->volume().find(index);
      if (chunk == nullptr) continue;
      chunk->prefetch(slot_of(voxel));
      *end++ = {chunk, nullptr, voxel, submap->generation()};
    }
    const std::span found(batch.begin(), end);
    for (Lookup& each : found) {
      each.cell = &each.chunk->block(slot_of(each.voxel)).at(each.voxel);
      __builtin_prefetch(each.cell);
    }
    for (const Lookup& each : found) verdict.add(*each.cell, each.generation);
  }
  return verdict.finish();
}

Occupancy SubmapSet::occupancy(const Box& box) const {
  return Survey(*this, submaps_, options_.volume.voxel_size).worst(box, [&](const Box& cube) {
    return cube.intersects(box);
  });
}

Occupancy SubmapSet::sweep_sphere(const Vec3& from, const Vec3& to, double radius) const {
  if (!(radius >= 0) || !from.allFinite() || !to.allFinite()) return Occupancy::kUnknown;
  const Box bounds(from.cwiseMin(to).array() - radius, from.cwiseMax(to).array() + radius);
  const Vec3 way = to - from;
  const double per_length = way.isZero() ? 0 : 1 / way.squaredNorm();
  return Survey(*this, submaps_, options_.volume.voxel_size).worst(bounds, [&](const Box& cube) {
    const Vec3 offset = cube.center() - from;
    const double along = std::clamp(offset.dot(way) * per_length, 0.0, 1.0);
    // By the sphere round the cube, which errs on the safe side.
    return cube.intersects(bounds) &&
           (offset - along * way).norm() <= radius + cube.diagonal().norm() / 2;
  });
}

RayStop SubmapSet::cast_ray(const Vec3& origin, const Vec3& direction, double range) const {
  const double voxel_size = options_.volume.voxel_size;
  const Eigen::Array3d unit = direction / direction.norm();
  if (!is_mappable(origin) || !unit.allFinite() || std::isnan(range))
    return {Occupancy::kUnknown, 0};
  Eigen::Array3d centre = (floor_index(origin / voxel_size).cast<double>() + 0.5) * voxel_size;
  const Eigen::Array3d step = (unit < 0).select(-voxel_size, Eigen::Array3d::Constant(voxel_size));
  for (double distance = 0; distance <= range;) {
    const Occupancy here = occupancy(Vec3(centre));
    if (here != Occupancy::kFree) return {here, distance};
    const Eigen::Array3d exits = (centre + step / 2 - origin.array()) / unit;
    int axis = 0;
    distance = (unit == 0).select(HUGE_VAL, exits).minCoeff(&axis);
    centre[axis] += step[axis];
  }
  return {Occupancy::kFree, range};
}

DistanceField SubmapSet::distance_field(const Box& region, double resolution) const {
  const double voxel_size = options_.volume.voxel_size;
  const double cell = voxel_size * std::max(1.0, std::round(resolution / voxel_size));
  // A border of obstacles stands for what lies outside.
  const Eigen::Array3d low = (region.min() / cell).array().floor() - 1;
  const Eigen::Array3d counts = (region.max() / cell).array().floor() + 2 - low;
  if (region.isEmpty() || !(counts.prod() <= kMaxFieldCells) || !is_mappable(low * cell) ||
      !is_mappable((low + counts) * cell)) {
    throw InputError(
        fmt::format("a distance field needs a region of 1 to {:.0f} cells", kMaxFieldCells));
  }
  const Index3 size = counts.cast<int>();
  std::vector<bool> free(size.prod());
  const auto fill = [&](const Index3& from, const Index3& to, bool value) {
    for_each_index(from.max(1), to.min(size - 2), [&](const Index3& at) {
      free[at.x() + size.x() * (at.y() + size.y() * at.z())] = value;
    });
  };
  const auto cell_of = [&](const Index3& voxel) {
    return floor_index((voxel.cast<double>() + 0.5) * voxel_size / cell - low);
  };
  fill(Index3::Zero(), size, true);
  const Box inner((low + 1) * cell, (low + counts - 1) * cell);
  Survey(*this, submaps_, voxel_size)
      .find_obstacles(
          inner, [&](const Box& cube) { return cube.intersects(inner); },
          [&](const Index3& first, int voxels, Occupancy) {
            fill(cell_of(first), cell_of(first + voxels - 1), false);
            return true;
          });
  return {low * cell, cell, size, free};
}

}  // namespace sigmaslam
