#include "volume/floor_plan.h"

#include <fmt/format.h>

#include <map>
#include <numbers>

namespace sigmaslam {
namespace {

constexpr double kMaxTilt = 5 * std::numbers::pi / 180;
constexpr double kLeastFloorArea = 1;      // m^2
constexpr double kLeastFloorShare = 0.2;   // of the largest level surface
constexpr double kLeastFloorContrast = 3;  // against the heights just below; a slope has none
constexpr double kFloorThickness = 0.1;    // m
constexpr double kLeastSeenShare = 0.25;   // of a free cell's column
constexpr int kGridLevel = 1;
constexpr double kMaxGridCells = 1e8;

template <class Visit>
void for_each_cell(const Volume& volume, Visit visit) {
  volume.for_each_block([&](const Index3& first, const Block& block) {
    for (int i = 0; i < cells_at(block.level); ++i) {
      if (!block.cells[i].known()) continue;
      visit(Index3(first + block.offset(i)), block.level, block.cells[i]);
    }
  });
}

/// The area of the measured surfaces that face up, m^2, by the voxel layer above them.
std::map<int, double> upward_areas(const Volume& volume) {
  std::map<int, double> areas;
  VolumeReader reader(volume);
  for_each_cell(volume, [&](const Index3& voxel, int level, const Cell& cell) {
    const Index3 above = voxel + Index3(0, 0, 1 << level);
    if (cell.outside() || cell.hits == 0 || !reader.cell(above).outside()) return;
    areas[above.z()] += std::pow(volume.voxel_size() * (1 << level), 2);
  });
  return areas;
}

std::optional<double> find_floor(const Volume& volume) {
  const std::map<int, double> areas = upward_areas(volume);
  const int reach = static_cast<int>(std::lround(kFloorThickness / 2 / volume.voxel_size()));
  const auto slab = [&](int layer) {  // the area near a layer, and its moment about z = 0
    Vec2 sum = Vec2::Zero();
    for (auto it = areas.lower_bound(layer - reach); it != areas.upper_bound(layer + reach); ++it) {
      sum += it->second * Vec2(1, it->first);
    }
    return sum;
  };
  double largest = 0;
  for (const auto& [layer, area] : areas) largest = std::max(largest, slab(layer)[0]);
  for (const auto& [layer, area] : areas) {
    const Vec2 here = slab(layer);
    const double beside = std::max(slab(layer - 4 * reach - 2)[0], slab(layer + 4 * reach + 2)[0]);
    if (here[0] >= std::max(kLeastFloorArea, kLeastFloorShare * largest) &&
        here[0] >= slab(layer + 1)[0] && here[0] >= kLeastFloorContrast * beside) {
      return here[1] / here[0] * volume.voxel_size();
    }
  }
  return std::nullopt;
}

FloorPlan cut_band(const Volume& volume, double floor, const HeightBand& band) {
  const double voxel_size = volume.voxel_size();
  const int bottom = static_cast<int>(std::lround((floor + band.low) / voxel_size));
  const int top = std::max<int>(bottom + 1, std::lround((floor + band.high) / voxel_size));
  // Calls `visit(column, cell, voxels)` for the part of each cell that lies in the band.
  const auto for_each_part = [&](auto visit) {
    for_each_cell(volume, [&](const Index3& voxel, int level, const Cell& cell) {
      const int height = std::min(voxel.z() + (1 << level), top) - std::max(voxel.z(), bottom);
      if (height <= 0) return;
      const Index3 last = voxel + Index3(1, 1, 0) * ((1 << level) - 1);
      for_each_index(shifted(voxel, kGridLevel), shifted(last, kGridLevel), [&](const Index3& at) {
        visit(Eigen::Vector2i(at.head<2>()), cell, height << (2 * std::min(level, kGridLevel)));
      });
    });
  };
  Eigen::AlignedBox2i bounds;
  for_each_part([&](const Eigen::Vector2i& column, const Cell&, int) { bounds.extend(column); });
  if (bounds.isEmpty()) return {{}, "nothing was seen in the height band above the floor"};
  const Eigen::Array2i size = bounds.sizes().array() + 1;
  if (size.cast<double>().prod() > kMaxGridCells) {
    return {{}, fmt::format("it would have {} by {} cells", size.x(), size.y())};
  }

  const double resolution = voxel_size * (1 << kGridLevel);
  FloorGrid grid{size.x(), size.y(), resolution, bounds.min().cast<double>() * resolution, floor};
  grid.cells.resize(size.prod(), Occupancy::kUnknown);
  std::vector<int> free_voxels(grid.cells.size());
  const double enough = kLeastSeenShare * ((top - bottom) << (2 * kGridLevel));
  for_each_part([&](const Eigen::Vector2i& column, const Cell& cell, int voxels) {
    const int i = (column.y() - bounds.min().y()) * grid.width + column.x() - bounds.min().x();
    if (cell.occupied()) grid.cells[i] = Occupancy::kOccupied;
    if (grid.cells[i] != Occupancy::kUnknown) return;
    free_voxels[i] += voxels;
    if (free_voxels[i] >= enough) grid.cells[i] = Occupancy::kFree;
  });
  return {std::move(grid)};
}

}  // namespace

FloorPlan make_floor_plan(const Volume& volume, const Vec3& up, const HeightBand& band) {
  const double tilt = std::atan2(up.head<2>().norm(), up.z());
  if (tilt > kMaxTilt) {
    return {
        {},
        fmt::format("the world's z axis is {:.0f} degrees from up; give poses whose z points up",
                    tilt * 180 / std::numbers::pi)};
  }
  const std::optional<double> floor = find_floor(volume);
  if (!floor) return {{}, "no level floor was seen, or the world's z axis does not point up"};
  return cut_band(volume, *floor, band);
}

}  // namespace sigmaslam
