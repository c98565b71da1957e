#include <gtest/gtest.h>

#include <thread>

#include "base/error.h"
#include "base/random.h"
#include "submaps/test_maps.h"
#include "volume/coarsening.h"

namespace sigmaslam {
namespace {

using namespace test;
using enum Occupancy;

KeyframePoses anchors() {
  return {{0, {Rotation(), west()}}, {1, {Rotation(), east()}}, {2, {Rotation(), Vec3(0, 0, 1.3)}}};
}

Box crate() { return {Vec3(-0.2, 0.6, 0), Vec3(0.3, 1, 0.6)}; }

/// A room with a crate, in two submaps of which one hangs askew.
const SubmapSet& crate_map() {
  static const SubmapSet made = [] {
    SubmapSet map(by_path());
    const Room room{.things = {crate()}};
    scan(map, room, west(), 0);
    scan(map, room, east(), 1, {Rotation::exp(Vec3(0.2, 0.1, 0.7)), Vec3(0.3, 0, 0)});
    map.move_anchors({{1, Pose(Rotation(), east())}});
    return map;
  }();
  return made;
}

SubmapSet reloaded(const SubmapSet& map, RunId run = 1, int* loads = nullptr) {
  std::vector<MapPart> parts = map.save(run);
  for (MapPart& part : parts) {
    part.body = Blob([packed = part.body.packed(), loads] {
      if (loads != nullptr) ++*loads;
      return packed;
    });
  }
  SubmapSet loaded(by_path());
  loaded.adopt(parts, anchors());
  return loaded;
}

TEST(StoredSubmaps, LoadOnDemandAndGiveTheSameMap) {
  int loads = 0;
  const SubmapSet loaded = reloaded(crate_map(), 1, &loads);
  EXPECT_EQ(loaded.occupancy(Vec3(50, 0, 0)), kUnknown);
  EXPECT_EQ(loaded.sweep_sphere({50, 0, 0}, {60, 0, 0}, 1), kUnknown);
  EXPECT_EQ(loads, 0);
  Random random(1);
  for (int i = 0; i < 10'000; ++i) {
    const Vec3 point(random.uniform(-2, 2), random.uniform(-2, 2), random.uniform(-0.2, 2.2));
    ASSERT_EQ(loaded.occupancy(point), crate_map().occupancy(point));
  }
  const Mesh mesh = crate_map().mesh();
  EXPECT_TRUE(are_equal(loaded.mesh(), mesh));
  EXPECT_EQ(loads, 2);
  EXPECT_EQ(loaded.resident_bytes(), 0);
  EXPECT_TRUE(are_equal(reloaded(loaded).mesh(), mesh));
}

TEST(StoredSubmaps, FollowRenumberedAnchorsAndKeepTheirVoxelSize) {
  std::vector<MapPart> parts = crate_map().save(1);
  for (MapPart& part : parts) part.anchors[0] -= 100;
  SubmapSet map({.volume = {.voxel_size = 0.1}});
  EXPECT_THROW(map.adopt(parts, anchors()), InputError);
  const Vec3 shift(10, 0, 0);
  map.adopt(parts,
            {{-100, Pose(Rotation(), west() + shift)}, {-99, Pose(Rotation(), east() + shift)}});
  EXPECT_NEAR(map.cast_ray(east() + shift, Vec3::UnitX(), 5).distance, 1.01, 0.03);
  EXPECT_EQ(map.occupancy(east()), kUnknown);

  SubmapSet other({.volume = {.voxel_size = 0.1}});
  scan(other, Room(), west(), 0);
  EXPECT_THROW(map.adopt(other.save(2), anchors()), InputError);
  EXPECT_EQ(map.size(), 2);
}

Room changed_room() { return {.things = {{Vec3(-0.2, -1, 0), Vec3(0.3, -0.6, 0.6)}}}; }

void expect_changed_room(const SubmapSet& map) {
  EXPECT_EQ(map.occupancy(Box(Vec3(-0.3, 0.5, 0.15), Vec3(0.4, 1.1, 0.7))), kFree);
  EXPECT_NEAR(map.cast_ray({0, 0, 0.3}, -Vec3::UnitY(), 5).distance, 0.58, 0.04);
  EXPECT_LT(changed_room().worst_distance(map.mesh()), 0.06);
}

TEST(StoredSubmaps, ALaterRunRemovesOneCrateAndAddsAnother) {
  EXPECT_EQ(crate_map().occupancy(crate()), kOccupied);
  SubmapSet map(by_path());
  scan(map, changed_room(), {0, 0, 1.3}, 2);
  map.adopt(crate_map().save(1), anchors());  // on relocalising
  expect_changed_room(map);
  expect_changed_room(reloaded(map, 2));
}

TEST(StoredSubmaps, DailyRunsDoNotPileUpNorBringACrateBack) {
  SubmapSet map = reloaded(crate_map());
  scan(map, changed_room(), {0, 0, 1.3}, 2);
  for (RunId run = 2; run < 6; ++run) {
    map.settle();
    map = reloaded(map, run);
    EXPECT_EQ(map.size(), 3);
    // It looks away from the crates, and is merged into a submap that held the old one.
    const Pose view = Room::camera_at(west(), std::numbers::pi);
    map.integrate(Room().view(view),
                  {.world_from_body = view, .world_from_keyframe = anchors()[0]});
  }
  expect_changed_room(map);
}

TEST(StoredSubmaps, ACopyACheckpointOrAnAncestorAddsNothing) {
  SubmapSet growing = reloaded(crate_map());
  std::vector<std::vector<MapPart>> versions = {growing.save(2)};
  for (const Stamp stamp : {1, 2}) {
    const Pose view = Room::camera_at(west(), 0);
    DepthImage image = changed_room().view(view);
    image.stamp = stamp;
    growing.integrate(image, {.world_from_body = view, .world_from_keyframe = anchors()[0]});
    versions.push_back(growing.save(2));
  }
  const Mesh latest = growing.mesh();
  for (const auto& order : {std::array{0, 1, 2}, std::array{2, 2, 1}, std::array{1, 2, 0}}) {
    SubmapSet merged(by_path());
    for (const int version : order) merged.adopt(versions[version], anchors());
    merged.settle();
    EXPECT_TRUE(are_equal(merged.mesh(), latest));
  }
}

TEST(StoredSubmaps, DamageIsAnInputErrorOrHarmless) {
  SubmapSet small({.volume = {.voxel_size = 0.2}});
  scan(small, Room(), west(), 0);
  const MapPart good = small.save(1).at(0);
  const std::string body = good.body.bytes();
  Random random(1);
  std::array<int, 2> refused{};
  for (int trial = 0; trial < 400; ++trial) {
    std::array parts = {good.head, body};
    std::string& bytes = parts[trial % 2];
    // The tables come first, and the chunks last.
    const int offset = random.below(std::min<int>(bytes.size(), 600));
    const std::size_t at = trial % 4 < 2 ? offset : bytes.size() - 1 - offset;
    bytes[at] = static_cast<char>(bytes[at] ^ 1 << random.below(8));
    if (trial % 5 == 0) bytes.resize(at);
    try {
      SubmapSet map({});
      map.adopt(std::array{MapPart{{0}, parts[0], Blob(parts[1])}}, anchors());
      std::ignore = map.mesh();
    } catch (const InputError&) {
      ++refused[trial % 2];
    }
  }
  EXPECT_GT(std::ranges::min(refused), 60);
}

TEST(SubmapSet, ACopyIsReadWhileTheOriginalChanges) {
  SubmapSet map(by_path(0));
  scan(map, Room(), west(), 0);
  const Mesh before = map.mesh();
  Mesh meanwhile;
  {
    const std::jthread reader([&meanwhile, copy = map] { meanwhile = copy.mesh(); });
    scan(map, {.things = {crate()}}, west(), 0);
    scan(map, Room(), east(), 1);
  }
  EXPECT_TRUE(are_equal(meanwhile, before));
  EXPECT_FALSE(are_equal(map.mesh(), before));
}

TEST(Coarsening, KeepsObstaclesAndTheSurface) {
  constexpr double kResolution = 0.12;
  const Volume coarse = coarsened(crate_map().fused(), kResolution);
  const FloorGrid fine_grid = crate_map().floor_grid(Vec3::UnitZ()).grid.value();
  const FloorGrid grid = coarsened(fine_grid, kResolution);
  const auto on = [](const FloorGrid& plan, const Vec3& point) {
    const Eigen::Vector2i at = ((point.head<2>() - plan.origin) / plan.resolution).cast<int>();
    return plan.cells.at(at.y() * plan.width + at.x());
  };
  const Room room{.things = {crate()}};
  Random random(1);
  for (int i = 0; i < 5000; ++i) {
    const Vec3 point(random.uniform(-1.5, 1.6), random.uniform(-1.2, 1.3), random.uniform(0.7, 2));
    const Occupancy found = VolumeReader(coarse).cell_at(point).occupancy();
    ASSERT_TRUE(found == kOccupied || room.distance(point) > 0.005) << point.transpose();
    ASSERT_TRUE(found == kFree || room.distance(point) < 0.25) << point.transpose();
    ASSERT_TRUE(on(grid, point) == kOccupied || on(fine_grid, point) != kOccupied);
  }
  EXPECT_EQ(on(grid, west()), kFree);

  const Mesh fine = crate_map().mesh();
  const Mesh mesh = coarsened(fine, kResolution);
  EXPECT_LT(mesh.triangles.size(), fine.triangles.size() / 15);
  EXPECT_NEAR(area_of(mesh), area_of(fine), 0.1 * area_of(fine));
  EXPECT_LT(room.worst_distance(mesh), 0.06);
}

}  // namespace
}  // namespace sigmaslam
