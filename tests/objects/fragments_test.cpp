#include "objects/fragments.h"

#include <gtest/gtest.h>

#include <Eigen/Geometry>

namespace sigmaslam {
namespace {

using Block = Eigen::AlignedBox3d;

/// The camera is at the origin and looks along x.
struct Room {
  StoredObjects stored;

  /// An object whose boxes framed `shown`, and whose depth came from `measured`.
  void add(const std::string& label, int observations, const Block& shown, const Block& measured) {
    Surface surface{.middle = measured.center(), .radius = measured.diagonal().norm() / 2};
    Eigen::AlignedBox2d slopes;
    for (int corner = 0; corner < 8; ++corner) {
      const Vec3 point = shown.corner(static_cast<Block::CornerType>(corner));
      slopes.extend(point.tail<2>() / point.x());
      surface.points.insert(surface.points.end(), 8,
                            measured.corner(static_cast<Block::CornerType>(corner)));
    }
    surface.sides = {{{Vec3(slopes.max().x(), -1, 0).normalized()},
                      {Vec3(slopes.max().y(), 0, -1).normalized()},
                      {Vec3(-slopes.min().x(), 1, 0).normalized()},
                      {Vec3(-slopes.min().y(), 0, 1).normalized()}}};
    StoredObject& object = stored.objects.emplace_back();
    object.landmark.id = stored.next_id++;
    object.landmark.shape = Shape({Glimpse{surface}});
    object.estimate.class_name = label;
    object.estimate.position = measured.center();
    object.estimate.size = measured.sizes();
    object.estimate.observations = observations;
    object.estimate.confirmed = true;
  }

  void add(const std::string& label, int observations, const Block& block) {
    add(label, observations, block, block);
  }

  [[nodiscard]] std::size_t left() const { return without_fragments(stored).objects.size(); }
};

Block chair_at(double x) { return {Vec3(x, -0.25, -0.9), Vec3(x + 0.45, 0.25, 0)}; }

TEST(Phantoms, GoIfTheirDepthIsThatOfATableBeforeTheObject) {
  const Block top(Vec3(2.1, -0.15, -0.35), Vec3(2.4, 0.15, -0.3));
  for (const bool has_table : {false, true}) {
    Room room;
    room.add("chair", 100, chair_at(3));
    room.add("chair", 10, chair_at(3), top);
    if (has_table) room.add("table", 100, {Vec3(2, -0.8, -0.9), Vec3(2.8, 0.8, -0.3)});
    EXPECT_EQ(room.left(), 2) << has_table;
  }
}

TEST(Phantoms, GoIfTheirDepthIsThatOfTheFloorBehindTheObject) {
  for (const int observations : {10, 60}) {
    Room room;
    room.add("chair", 100, chair_at(1.5));
    room.add("chair", observations, chair_at(1.5), {Vec3(3, -0.5, -0.9), Vec3(5.5, 0.5, -0.88)});
    EXPECT_EQ(room.left(), observations == 10 ? 1 : 2);
  }
}

TEST(Phantoms, AreNotACupThatWasPutBeforeAnother) {
  for (const double x : {1.25, 1.41}) {
    Room room;
    room.add("table", 100, {Vec3(1, -0.8, -0.9), Vec3(2, 0.8, -0.1)});
    room.add("cup", 100, {Vec3(1.5, -0.04, -0.1), Vec3(1.58, 0.04, 0)});
    room.add("cup", 10, {Vec3(x, -0.04, -0.1), Vec3(x + 0.08, 0.04, 0)});
    EXPECT_EQ(room.left(), 3) << x;
  }
}

TEST(Phantoms, AreNotTheSeldomSeenChairsOfARow) {
  Room room;
  room.add("chair", 10, chair_at(3));
  room.add("chair", 100, chair_at(4));
  room.add("chair", 10, chair_at(5));
  EXPECT_EQ(room.left(), 3);
}

}  // namespace
}  // namespace sigmaslam
