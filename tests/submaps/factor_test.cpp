#include <gtest/gtest.h>

#include "submaps/map_aligner.h"
#include "submaps/test_maps.h"

namespace sigmaslam {
namespace {

using namespace test;

Vec6 small_error() { return (Vec6() << 0.008, -0.006, 0.005, 0.002, -0.003, 0.003).finished(); }

const Volume& room_volume() {
  static const Volume made = [] {
    SubmapSet map(by_path());
    scan(map, Room(), west(), 0);
    return map.fused();
  }();
  return made;
}

/// It sees two walls and the floor.
Pose into_corner(const Vec3& position = {0, 0, 1}) { return Room::camera_at(position, 0.7, 0.4); }

TEST(OccupancyFactor, FindsThePoseDespiteSomethingNewInView) {
  const Room with_crate{.things = {{Vec3(1.2, 0.5, 0), Vec3(1.6, 0.9, 0.07)}}};
  const auto fit = align(room_volume(), surface_points(with_crate.view(into_corner())),
                         perturb(into_corner(), small_error()), 200);
  ASSERT_TRUE(fit);
  EXPECT_LT(difference(fit->volume_from_points, into_corner()).norm(), 0.003);
  EXPECT_GT(small_error().dot(fit->information * small_error()), 1);
}

TEST(OccupancyFactor, SaysNothingAlongAFlatWall) {
  const Pose view = Room::camera_at({0.7, 0, 1}, 0);
  const Pose guess = perturb(view, small_error());
  const auto fit = align(room_volume(), surface_points(Room().view(view)), guess, 200);
  ASSERT_TRUE(fit);
  EXPECT_NEAR(fit->volume_from_points.translation().x(), 0.7, 0.002);
  EXPECT_NEAR(fit->volume_from_points.translation().y(), guess.translation().y(), 0.004);
  for (const int open : {1, 2, 3})
    EXPECT_LT(fit->information(open, open), 0.002 * fit->information(0, 0));
}

TEST(OccupancyFactor, GivesNothingAwayFromTheSurfaces) {
  const auto points = surface_points(Room().view(into_corner()));
  EXPECT_FALSE(align(room_volume(), points, into_corner({-0.4, -0.4, 1.4}), 200));
  EXPECT_FALSE(align(room_volume(), {}, into_corner(), 200));
}

/// Feeds a map and its aligner as the pipeline does, with every frame a keyframe.
struct Session {
  /// The keyframe sees `landmarks` from `first_landmark` on.
  std::vector<Constraint> add(const Pose& truth, const Vec6& error, LandmarkId first_landmark,
                              int landmarks = 100) {
    KeyframeRecord record{.id = std::ssize(truths)};
    for (int i = 0; i < landmarks; ++i) record.points.push_back({{first_landmark + i}});
    truths.push_back(truth);
    const Pose believed = beliefs.emplace_back(perturb(truth, error));
    const Estimate estimate{
        .world_from_body = believed, .keyframe = record.id, .world_from_keyframe = believed};
    aligner.follow({&record, 1}, {});
    const DepthImage image = Room().view(truth);
    if (map.integrate(image, estimate, aligner.align_frame(map, image, estimate, true))) {
      aligner.start_submap(map, estimate);
    }
    return aligner.take_constraints();
  }

  /// The cost of the keyframes' true poses, or of those that the estimator believes.
  static double cost(const Constraint& constraint, const std::vector<Pose>& poses) {
    const Vec6 error = difference(constraint.anchor_from_keyframe,
                                  poses[constraint.anchor].inverse() * poses[constraint.keyframe]);
    return error.dot(constraint.information * error);
  }

  void expect_true(const Constraint& constraint) const {
    EXPECT_LT(cost(constraint, truths), 12);
    EXPECT_LT(cost(constraint, truths), 0.2 * cost(constraint, beliefs));
  }

  SubmapSet map{by_path()};
  MapAligner aligner{MapAligner::Depth::kSensor};
  std::vector<Pose> truths;
  std::vector<Pose> beliefs;
};

TEST(MapAligner, TellsADriftingEstimatorTheTrueMotionAndKeepsTheMapSharp) {
  Session session;
  EXPECT_TRUE(session.add(into_corner(), Vec6::Zero(), 0).empty());
  for (int i = 1; i < 12; ++i) {
    const auto constraints = session.add(into_corner({0.02 * i, 0, 1}), 0.5 * i * small_error(), 0);
    ASSERT_EQ(constraints.size(), 1);
    EXPECT_EQ(constraints[0].keyframe, i);
    EXPECT_EQ(constraints[0].anchor, (i - 1) / 4 * 4);
    session.expect_true(constraints[0]);
  }
  EXPECT_LT(Room().worst_distance(session.map.mesh()), 0.015);
}

TEST(MapAligner, PairsASubmapWithTheOldestThatSharesAHundredLandmarks) {
  for (const int shared_with_first : {99, 100}) {
    Session session;
    for (int submap = 0; submap < 3; ++submap) {
      session.map.interrupt();
      const Vec6 drift = submap == 2 ? small_error() : Vec6::Zero();
      // The keyframe that starts a submap counts for the one before too, so it sees nothing here.
      session.add(into_corner(), drift, 0, 0);
      for (int i = 1; i < 3; ++i) {
        session.add(into_corner({0.03 * i, 0, 1}), drift, 0, submap == 0 ? shared_with_first : 150);
      }
    }
    // Out of the way, so that the second is not merged into it.
    if (shared_with_first < 100) session.map.move_anchors({{0, into_corner({9, 9, 9})}});
    session.map.interrupt();
    const auto constraints = session.add(into_corner(), Vec6::Zero(), 0, 0);
    ASSERT_EQ(constraints.size(), 1);
    EXPECT_EQ(constraints[0].anchor, shared_with_first < 100 ? 3 : 0);
    EXPECT_EQ(constraints[0].keyframe, 6);
    session.expect_true(constraints[0]);
  }
}

}  // namespace
}  // namespace sigmaslam
