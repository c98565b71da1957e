#include <gmock/gmock.h>
#include <octomap/OcTree.h>

#include <sstream>

#include "base/random.h"
#include "io/octomap.h"
#include "volume/cube_table.h"
#include "volume/floor_plan.h"
#include "volume/fusion.h"
#include "volume/integration.h"
#include "volume/meshing.h"
#include "volume/octree.h"
#include "volume/test_room.h"

namespace sigmaslam {
namespace {

using test::Room;

/// Blocks round the origin, so in eight chunks, each at a random level up to `max_level`.
template <class LogOdds>
Volume filled(int max_level, LogOdds log_odds) {
  Volume volume(0.025);
  Random random(1);
  for_each_index(Index3::Constant(-4), Index3::Constant(3), [&](const Index3& index) {
    const int level = random.below(max_level + 1);
    const std::span<Cell> cells = volume.obtain(shifted(index, 3)).refine(flatten(index, 3), level);
    for (int i = 0; i < std::ssize(cells); ++i) {
      const Vec3 centre =
          volume.centre(index * kBlockVoxels + Block{nullptr, level}.offset(i), level);
      const double value = std::clamp<double>(log_odds(centre), -5, 5) * Cell::kLogOddsSteps;
      cells[i] = {static_cast<std::int16_t>(value), 256, Room::kColour, 9};
    }
  });
  return volume;
}

Volume ball(int max_level) {
  return filled(max_level, [](const Vec3& point) { return 20 * (0.5 - point.norm()); });
}

Volume scanned(const Room& room, const Pose& volume_from_room = {}) {
  Volume volume(0.025);
  for (const Pose& view : Room::look_around({-0.2, 0.1, 1.1})) {
    integrate(room.view(view), volume_from_room * view, {}, volume);
  }
  return volume;
}

Room furnished() {
  return {.things = {{Vec3(0.6, -0.3, 0), Vec3(1.1, 0.4, 0.7)},
                     {Vec3(-1.2, -1, 1.8), Vec3(-0.8, 1, 1.9)}}};
}

TEST(CubeTable, EachCaseUsesEachCrossedEdgeOnce) {
  for (int signs = 0; signs < 256; ++signs) {
    std::vector<std::pair<int, int>> crossed;
    for (int corner = 0; corner < 8; ++corner) {
      for (const int other : {corner ^ 1, corner ^ 2, corner ^ 4}) {
        if ((signs >> corner & 1) > (signs >> other & 1)) crossed.emplace_back(corner, other);
      }
    }
    std::vector<std::pair<int, int>> used;
    for (const CubeEdge edge : cube_cases()[signs].edges) used.emplace_back(edge.free, edge.solid);
    EXPECT_THAT(used, testing::UnorderedElementsAreArray(crossed));
  }
}

TEST(Meshing, ABallIsClosedAndFacesOutAcrossLevelsAndChunks) {
  const Mesh mesh = surface_mesh(ball(2));
  EXPECT_TRUE(test::open_edges(mesh).empty());
  double enclosed = 0;
  for (const auto& triangle : mesh.triangles) {
    enclosed += test::normal_of(mesh, triangle).dot(mesh.vertices[triangle[0]]) / 6;
  }
  EXPECT_NEAR(enclosed, 4 * std::numbers::pi / 3 * 0.125, 0.01);
  for (const auto& vertex : mesh.vertices) ASSERT_NEAR(vertex.norm(), 0.5, 0.005);
  EXPECT_THAT(mesh.colours, testing::Each(Room::kColour));
}

TEST(Meshing, NoiseLeavesNoCracks) {
  Random random(2);
  const Mesh mesh = surface_mesh(filled(2, [&](const Vec3& point) {
    return point.cwiseAbs().maxCoeff() > 0.6 ? -1 : random.uniform(-1, 1);
  }));
  EXPECT_GT(mesh.triangles.size(), 50'000);
  EXPECT_TRUE(test::open_edges(mesh).empty());
}

TEST(Meshing, DropsSpecks) {
  const Mesh mesh = surface_mesh(filled(0, [](const Vec3& point) {
    return 20 * std::max(0.3 - point.norm(), 0.03 - (point - Vec3(0.6, 0, 0)).norm());
  }));
  ASSERT_FALSE(mesh.vertices.empty());
  for (const auto& vertex : mesh.vertices) ASSERT_LT(vertex.norm(), 0.31);
}

TEST(Meshing, ARoomHasNoHolesAndCompactionKeepsIt) {
  const Room room;
  Volume volume = scanned(room);
  const std::size_t bytes = volume.bytes();
  volume.compact();
  EXPECT_LT(volume.bytes(), 0.8 * bytes);
  const Mesh mesh = surface_mesh(volume);
  EXPECT_NEAR(test::area_of(mesh), room.wall_area(), 0.03 * room.wall_area());
  EXPECT_LT(room.worst_distance(mesh), 0.02);
  // Where two walls meet, the cells behind both are never near a pixel's surface.
  const auto on_one_wall = [&](const Eigen::Vector3f& vertex) {
    const Vec3 point = vertex.cast<double>();
    return ((point - room.walls.min()).cwiseMin(room.walls.max() - point).array() < 0.1).count() ==
           1;
  };
  // A lone cell may fall short of the hits that its neighbours ask for.
  EXPECT_LE(std::ranges::count_if(test::open_edges(mesh), on_one_wall), 32);
}

TEST(Meshing, ADepthEdgeHasNoSkirt) {
  const Room room{.things = {{Vec3(0.8, -0.3, 0.7), Vec3(0.81, 0.3, 1.3)}}};
  const Pose view = Room::camera_at({-0.5, 0, 1}, 0);
  Volume volume(0.025);
  integrate(room.view(view, 0.03F), view, {}, volume);
  const Mesh mesh = surface_mesh(volume);
  EXPECT_GT(test::area_of(mesh), 5);
  EXPECT_LT(room.worst_distance(mesh), 0.04);
}

TEST(Fusion, CarriesASurfaceThroughATurn) {
  const Volume source = ball(1);
  const Pose target_from_source(Rotation::exp(Vec3(0.3, -0.5, 0.8)), Vec3(1.03, -2.2, 0.41));
  const PlacedVolume placed{&source, target_from_source.inverse()};
  Volume target(0.025);
  fuse({&placed, 1}, {20}, target);
  const Mesh mesh = surface_mesh(target);
  EXPECT_NEAR(test::area_of(mesh), std::numbers::pi, 0.05);
  EXPECT_TRUE(test::open_edges(mesh).empty());
  for (const auto& vertex : mesh.vertices) {
    ASSERT_NEAR((vertex.cast<double>() - target_from_source.translation()).norm(), 0.5, 0.012);
  }
}

TEST(Octree, OctoMapReadsBackEveryState) {
  const Volume volume = scanned(furnished());
  std::istringstream file(octomap_bytes(make_octree(volume).value()));
  octomap::OcTree tree(1);
  ASSERT_TRUE(tree.readBinary(file));
  VolumeReader reader(volume);
  Random random(3);
  std::array<int, 3> counts{};
  for (int i = 0; i < 20'000; ++i) {
    const Vec3 point(random.uniform(-2, 2), random.uniform(-2, 2), random.uniform(-0.5, 2.5));
    const octomap::OcTreeNode* node = tree.search(point.x(), point.y(), point.z());
    const Occupancy read = node == nullptr             ? Occupancy::kUnknown
                           : tree.isNodeOccupied(node) ? Occupancy::kOccupied
                                                       : Occupancy::kFree;
    ASSERT_EQ(read, reader.cell_at(point).occupancy());
    ++counts[static_cast<int>(read)];
  }
  EXPECT_GT(std::ranges::min(counts), 500);
}

TEST(Octree, MayBeEmptyButNotOutOfReach) {
  Volume volume(0.025);
  std::istringstream file(octomap_bytes(make_octree(volume).value()));
  EXPECT_TRUE(octomap::OcTree(1).readBinary(file));
  volume.obtain({512, 0, 0});
  EXPECT_FALSE(make_octree(volume));
}

TEST(FloorPlan, CutsABandAboveTheFloor) {
  const FloorPlan plan = make_floor_plan(scanned(furnished()), Vec3::UnitZ(), {});
  ASSERT_TRUE(plan.grid) << plan.reason;
  const FloorGrid& grid = *plan.grid;
  const auto at = [&](double x, double y) {
    const Eigen::Vector2i cell = ((Vec2(x, y) - grid.origin) / grid.resolution).cast<int>();
    return grid.cells.at(cell.y() * grid.width + cell.x());
  };
  EXPECT_NEAR(grid.floor_height, 0.03, 0.025);
  EXPECT_EQ(at(0.3, 0.8), Occupancy::kFree);       // neither floor nor ceiling is an obstacle
  EXPECT_EQ(at(-1, 0), Occupancy::kFree);          // nor is a beam above the band
  EXPECT_EQ(at(0.62, 0), Occupancy::kOccupied);    // the crate
  EXPECT_EQ(at(0.3, 1.37), Occupancy::kOccupied);  // a wall
  EXPECT_NEAR(grid.origin.x(), -1.51, 0.25);
}

TEST(FloorPlan, RefusesAWorldThatIsNotLevel) {
  const Pose tilt(Rotation::rotX(0.5), Vec3::Zero());
  const Volume volume = scanned(Room(), tilt);
  const FloorPlan told = make_floor_plan(volume, tilt * Vec3::UnitZ().eval(), {});
  EXPECT_FALSE(told.grid);
  EXPECT_THAT(told.reason, testing::HasSubstr("29 degrees"));
  const FloorPlan untold = make_floor_plan(volume, Vec3::UnitZ(), {});
  EXPECT_FALSE(untold.grid);
  EXPECT_THAT(untold.reason, testing::HasSubstr("no level floor"));
}

}  // namespace
}  // namespace sigmaslam
