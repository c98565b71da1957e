#include "submaps/submap_set.h"

#include <gtest/gtest.h>
#include <tbb/task_arena.h>

#include "base/error.h"
#include "base/random.h"
#include "submaps/test_maps.h"

namespace sigmaslam {
namespace {

using namespace test;
using enum Occupancy;

TEST(SubmapSet, StartsASubmapWhenTheViewLeavesOrThePathIsLong) {
  const Room room;
  SubmapSet map({.max_path = 1});
  const auto look = [&](double x, double yaw) {
    const Pose view = Room::camera_at({x, 0, 1}, yaw);
    map.integrate(room.view(view), {.world_from_body = view, .world_from_keyframe = view});
    return map.size();
  };
  EXPECT_EQ(look(0, 0), 1);
  EXPECT_EQ(look(0, 0.5), 1);
  EXPECT_EQ(look(0, 3), 2);
  EXPECT_EQ(look(-0.6, 3), 2);
  EXPECT_EQ(look(0, 3), 3);
}

TEST(SubmapSet, OverlappingSubmapsGiveOneWall) {
  const Room room;
  SubmapSet map(by_path());
  scan(map, room, west(), 0);
  scan(map, room, east(), 1, {Rotation::rotZ(0.005), Vec3(0.03, -0.03, 0.03)});
  ASSERT_EQ(map.size(), 2);
  const Mesh mesh = map.mesh();
  EXPECT_NEAR(test::area_of(mesh), room.wall_area(), 0.04 * room.wall_area());
  EXPECT_LT(room.worst_distance(mesh), 0.05);
}

TEST(SubmapSet, FollowsItsAnchors) {
  const Room room;
  SubmapSet map(by_path());
  scan(map, room, west(), 3);
  scan(map, room, east(), 8, {Rotation::exp(Vec3(0.05, 0.1, 0.3)), Vec3(0.5, -0.3, 0.2)});
  EXPECT_GT(room.worst_distance(map.mesh()), 0.3);
  map.move_anchors({{8, Pose(Rotation(), east())}, {9, Pose()}});
  const Mesh mesh = map.mesh();
  EXPECT_NEAR(test::area_of(mesh), room.wall_area(), 0.03 * room.wall_area());
  EXPECT_LT(room.worst_distance(mesh), 0.03);
  EXPECT_NEAR(map.cast_ray(east(), Vec3::UnitX(), 5).distance, 1.03, 0.03);
}

TEST(SubmapSet, RevisitsMergeUnlessTheyDisagree) {
  for (const double drift : {0.0, 0.15}) {
    SubmapSet map(by_path());
    for (int visit = 0; visit < 6; ++visit) {
      scan(map, Room(), visit % 2 == 0 ? west() : east(), visit,
           {Rotation(), Vec3::Constant(visit < 2 ? 0 : drift)});
    }
    EXPECT_EQ(map.size(), drift > 0 ? 6 : 4);
  }
}

TEST(SubmapSet, NeitherPagingNorThreadsChangeTheMesh) {
  std::array<Mesh, 2> meshes;
  std::array<std::size_t, 2> bytes{};
  for (int i = 0; i < 2; ++i) {
    tbb::task_arena(1 + i).execute([&] {
      SubmapSet map(by_path(1000 * i));
      for (int visit = 0; visit < 5; ++visit) {
        scan(map, Room(), visit % 2 == 0 ? west() : east(), visit,
             {Rotation::rotZ(0.002 * visit), Vec3::Zero()});
      }
      meshes[i] = map.mesh();
      bytes[i] = map.resident_bytes();
    });
  }
  EXPECT_LT(bytes[0], 0.6 * bytes[1]);
  EXPECT_GT(meshes[0].triangles.size(), 10'000);
  EXPECT_TRUE(are_equal(meshes[0], meshes[1]));
}

TEST(SubmapSet, AnEmptyMapKnowsNothingAndBadInputIsRefused) {
  SubmapSet map({});
  EXPECT_TRUE(map.mesh().vertices.empty());
  EXPECT_FALSE(map.floor_grid(Vec3::UnitZ()).grid);
  EXPECT_EQ(map.sweep_sphere(west(), east(), 0.1), kUnknown);
  const Pose far_away = Room::camera_at({4e5, 5e6, 1}, 0);
  EXPECT_THROW(map.integrate(Room().view({}), {.world_from_body = far_away}), InputError);
  EXPECT_THROW(SubmapSet({.obstacle_band = {1, 0.5}}), InputError);
}

/// A room with a pole, in two submaps of which one hangs askew.
class Queries : public testing::Test {
 protected:
  static Room room() { return {.things = {{Vec3(0, 0.7, 0), Vec3(0.05, 0.75, 2.1)}}}; }

  static const SubmapSet& map() {
    static const SubmapSet made = [] {
      SubmapSet map(by_path());
      scan(map, room(), west(), 0);
      scan(map, room(), east(), 1, {Rotation::exp(Vec3(0.2, 0.1, 0.7)), Vec3(0.3, 0, 0)});
      map.move_anchors({{1, Pose(Rotation(), east())}});
      return map;
    }();
    return made;
  }
};

TEST_F(Queries, Points) {
  EXPECT_EQ(map().occupancy(Vec3(0, 0, 1)), kFree);
  EXPECT_EQ(map().occupancy(Vec3(0.025, 0.725, 1)), kOccupied);
  EXPECT_EQ(map().occupancy(Vec3(1.66, 0, 1)), kOccupied);
  for (const double x : {2.2, 1e30, std::nan("")})
    EXPECT_EQ(map().occupancy(Vec3(x, 0, 1)), kUnknown);
}

TEST_F(Queries, ABoxIsTheWorstOfItsVoxels) {
  Random random(1);
  std::array<int, 3> outcomes{};
  for (int trial = 0; trial < 300; ++trial) {
    const Vec3 low(random.uniform(-2.3, 2), random.uniform(-1.4, 1.2), random.uniform(0, 2));
    const Box box(
        low, low + Vec3(random.uniform(0, 0.5), random.uniform(0, 0.5), random.uniform(0, 0.3)));
    Occupancy worst = kFree;
    for_each_index(
        floor_index(box.min() / 0.025), floor_index(box.max() / 0.025), [&](const Index3& voxel) {
          const Occupancy here = map().occupancy(Vec3((voxel.cast<double>() + 0.5) * 0.025));
          if (here != kFree && worst != kOccupied) worst = here;
        });
    ASSERT_EQ(map().occupancy(box), worst) << trial;
    ++outcomes[static_cast<int>(worst)];
  }
  EXPECT_GT(std::ranges::min(outcomes), 10);
  EXPECT_EQ(map().occupancy(Box(Vec3::Constant(-9e4), Vec3::Constant(9e4))), kOccupied);
  EXPECT_EQ(map().occupancy(Box()), kUnknown);
}

TEST_F(Queries, SpheresAlongSegments) {
  EXPECT_EQ(map().sweep_sphere({-1, 0.3, 1}, {1, 0.3, 1.2}, 0.3), kFree);
  EXPECT_EQ(map().sweep_sphere({-1, 0.3, 1}, {1, 0.3, 1.2}, 0.45), kOccupied);
  EXPECT_EQ(map().sweep_sphere({-1, 0.3, 1}, {-1, 0.3, 1}, 0.4), kFree);
  EXPECT_EQ(map().sweep_sphere({3, 0, 1}, {9e4, 9e4, 1}, 0.1), kUnknown);
  EXPECT_EQ(map().sweep_sphere({0, 0, 1}, {0, 0, NAN}, 0.1), kUnknown);
}

TEST_F(Queries, Rays) {
  const RayStop pole = map().cast_ray({-0.675, 0.025, 1}, {2, 2, 0}, 5);
  EXPECT_EQ(pole.occupancy, kOccupied);
  EXPECT_NEAR(pole.distance, 0.675 * std::numbers::sqrt2, 0.05);
  EXPECT_NEAR(map().cast_ray({0, 0, 1}, -Vec3::UnitZ(), HUGE_VAL).distance, 0.97, 0.025);
  EXPECT_EQ(map().cast_ray({0, 0, 1}, Vec3::UnitX(), 1).occupancy, kFree);
  EXPECT_EQ(map().cast_ray({5, 0, 1}, Vec3::UnitX(), 1).occupancy, kUnknown);
  EXPECT_EQ(map().cast_ray({0, 0, 1}, Vec3::Zero(), 1).occupancy, kUnknown);
}

TEST_F(Queries, TheDistanceFieldIsEuclideanWithItsGradient) {
  const Room truth = room();
  const DistanceField field = map().distance_field({Vec3(-2, -2, -0.5), Vec3(2.5, 2, 2.5)}, 0.05);
  Random random(2);
  for (int i = 0; i < 500; ++i) {
    const Vec3 point(random.uniform(-1.4, 1.5), random.uniform(-1.1, 0.6),
                     random.uniform(0.15, 1.95));
    const DistanceSample sample = field.at(point).value();
    ASSERT_LT(sample.distance, truth.distance(point) + 0.04);
    ASSERT_GT(sample.distance, truth.distance(point) - 0.1);
    const Vec3 step(1e-7, -2e-7, 3e-7);
    ASSERT_NEAR(field.at(point + step)->distance - sample.distance, sample.gradient.dot(step),
                1e-11);
  }
  EXPECT_GT(field.at({0.025, 0.4, 1})->gradient.dot(-Vec3::UnitY()), 0.95);
  EXPECT_LT(field.at({2.3, 0, 1})->distance, -0.5);  // unknown space
  EXPECT_FALSE(field.at({9, 0, 1}));
  EXPECT_THROW(std::ignore = map().distance_field({Vec3::Zero(), Vec3::Constant(100)}, 0.05),
               InputError);
}

}  // namespace
}  // namespace sigmaslam
