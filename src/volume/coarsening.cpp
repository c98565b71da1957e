#include "volume/coarsening.h"

#include <algorithm>

namespace sigmaslam {
namespace {

/// The first and the last cell that a box reaches into, by more than a rounding error.
std::pair<Index3, Index3> cells_under(const Vec3& low, const Vec3& high, double cell_size) {
  constexpr double kSlack = 1e-6;
  const Index3 first = floor_index(low.array() / cell_size + kSlack);
  return {first, first.max(floor_index(high.array() / cell_size - kSlack))};
}

Cell worst_of(const Contents& contents) {
  constexpr auto kSure = static_cast<std::int16_t>(-kFreeLogOdds * Cell::kLogOddsSteps);
  if (contents.occupied) return {kSure, 1};
  return contents.unknown ? Cell() : Cell{-kSure, 1};
}

}  // namespace

Volume coarsened(const Volume& fine, double resolution) {
  Volume coarse(resolution);
  VolumeReader reader(fine);
  fine.for_each_block([&](const Index3& first, const Block&) {
    const Vec3 corner = first.cast<double>() * fine.voxel_size();
    const auto [low, high] =
        cells_under(corner, corner.array() + kBlockVoxels * fine.voxel_size(), resolution);
    for_each_index(low, high, [&](const Index3& voxel) {
      Cell& cell =
          coarse.obtain(shifted(voxel, kChunkBits)).refine(slot_of(voxel), 0)[flatten(voxel, 3)];
      if (cell.hits > 0) return;
      const Vec3 start = voxel.cast<double>() * resolution;
      const auto [from, to] = cells_under(start, start.array() + resolution, fine.voxel_size());
      cell = worst_of(reader.contents(from, to));
      cell.hits = 1;  // marks it as done
    });
  });
  return coarse;
}

FloorGrid coarsened(const FloorGrid& fine, double resolution) {
  FloorGrid coarse = fine;
  coarse.resolution = resolution;
  const Vec3 extent = Vec3(fine.width, fine.height, 0) * fine.resolution;
  const Index3 last = cells_under(Vec3::Zero(), extent, resolution).second;
  coarse.width = last.x() + 1;
  coarse.height = last.y() + 1;
  coarse.cells.clear();
  for_each_index(Index3::Zero(), last, [&](const Index3& cell) {
    const Vec3 start = cell.cast<double>() * resolution;
    const auto [low, high] =
        cells_under(start, start + Vec3(resolution, resolution, 0), fine.resolution);
    const Index3 inside = high.min(Index3(fine.width - 1, fine.height - 1, 0));
    Occupancy worst = (inside == high).all() ? Occupancy::kFree : Occupancy::kUnknown;
    for_each_index(low, inside, [&](const Index3& part) {
      const Occupancy here = fine.cells[part.y() * fine.width + part.x()];
      if (here != Occupancy::kFree && worst != Occupancy::kOccupied) worst = here;
    });
    coarse.cells.push_back(worst);
  });
  return coarse;
}

Mesh coarsened(const Mesh& fine, double resolution) {
  struct Cluster {
    Vec3 position = Vec3::Zero();
    Vec3 colour = Vec3::Zero();
    int count = 0;
    std::optional<std::uint32_t> vertex;
  };
  ankerl::unordered_dense::map<Volume::Key, Cluster, Volume::KeyHash> clusters;
  const auto cluster_of = [&](std::uint32_t vertex) -> Cluster& {
    return clusters[Volume::key(floor_index(fine.vertices[vertex].cast<double>() / resolution))];
  };
  for (std::uint32_t i = 0; i < fine.vertices.size(); ++i) {
    Cluster& cluster = cluster_of(i);
    cluster.position += fine.vertices[i].cast<double>();
    cluster.colour += Vec3(fine.colours[i][0], fine.colours[i][1], fine.colours[i][2]);
    ++cluster.count;
  }
  Mesh coarse;
  const auto vertex_of = [&](Cluster& cluster) {
    if (!cluster.vertex) {
      cluster.vertex = coarse.vertices.size();
      coarse.vertices.emplace_back((cluster.position / cluster.count).cast<float>());
      const auto colour = (cluster.colour / cluster.count).cast<std::uint8_t>().eval();
      coarse.colours.push_back({colour[0], colour[1], colour[2]});
    }
    return *cluster.vertex;
  };
  for (const auto& corners : fine.triangles) {
    Cluster& a = cluster_of(corners[0]);
    Cluster& b = cluster_of(corners[1]);
    Cluster& c = cluster_of(corners[2]);
    if (&a == &b || &b == &c || &c == &a) continue;
    std::array triangle = {vertex_of(a), vertex_of(b), vertex_of(c)};
    std::ranges::rotate(triangle, std::ranges::min_element(triangle));
    coarse.triangles.push_back(triangle);
  }
  std::ranges::sort(coarse.triangles);
  coarse.triangles.erase(std::ranges::unique(coarse.triangles).begin(), coarse.triangles.end());
  return coarse;
}

}  // namespace sigmaslam
