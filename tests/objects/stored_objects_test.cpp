#include "objects/stored_objects.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "robot.h"

namespace sigmaslam {
namespace {

using test::BoxWorld;
using test::front_view;
using test::Robot;

const std::vector<BoxWorld::Box> room{{"table", test::table_centre, test::table_size},
                                      {"bin", {-1.3, -0.6, 0.2}, {0.3, 0.3, 0.4}, {200, 40, 40}},
                                      {"chair", {1.3, 0.5, 0.4}, {0.45, 0.45, 0.8}},
                                      {"chair", {1.3, -0.3, 0.4}, {0.45, 0.45, 0.8}}};
const KeyframePoses poses{{0, Pose()}, {1, Pose()}, {2, Pose()}, {3, Pose()}, {4, Pose()}};

/// A robot that has gone part of the way round the room, from the map `start` if there is one.
Robot after_walk(RunId run, int first_step, int steps, const std::optional<MapPart>& start = {},
                 const std::vector<BoxWorld::Box>& boxes = room) {
  Robot robot{.world = {.boxes = boxes},
              .random = Random(run),
              .stamp = (100 - static_cast<Stamp>(run)) * 100 * kSecond};
  if (start) robot.map.adopt(*start, poses, run);
  robot.walk_round(first_step, steps, 3.2);
  robot.map.settle();
  return robot;
}

MapPart map_of(RunId run, int first_step, int steps, const std::optional<MapPart>& start = {},
               const std::vector<BoxWorld::Box>& boxes = room) {
  return after_walk(run, first_step, steps, start, boxes).map.save(run).value();
}

std::vector<MapObject> merged(const std::vector<MapPart>& parts, const KeyframePoses& at = poses) {
  Robot robot;
  for (const MapPart& part : parts) robot.map.adopt(part, at, 0);
  robot.map.settle();
  return robot.map.confirmed();
}

void expect_same(const std::vector<MapObject>& a, const std::vector<MapObject>& b) {
  ASSERT_EQ(a.size(), b.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    const auto fields = [](const MapObject& o) {
      return std::tie(o.id, o.class_probabilities, o.position, o.covariance, o.size, o.axes,
                      o.existence, o.observations);
    };
    EXPECT_TRUE(fields(a[i]) == fields(b[i])) << a[i].class_name;
    EXPECT_EQ(cv::norm(a[i].thumbnail, b[i].thumbnail), 0);
  }
}

const MapObject& nearest(const std::vector<MapObject>& objects, const Vec3& place) {
  return *std::ranges::min_element(
      objects, {}, [&](const MapObject& object) { return (object.position - place).norm(); });
}

TEST(StoredObjects, AdoptThenSaveGivesTheSameBits) {
  Robot first{.world = {.boxes = room}};
  EXPECT_FALSE(first.map.save(1));
  KeyframePoses turned;
  for (first.keyframe = 0; first.keyframe < 4; ++first.keyframe) {
    first.walk_round(10 * static_cast<int>(first.keyframe), 10, 3.2);
    turned[first.keyframe] = Pose(Rotation::rotZ(0.7), Vec3(3, 0.001 * first.keyframe, 1));
  }
  first.map.move_anchors(turned);
  first.map.settle();
  ASSERT_EQ(first.map.confirmed().size(), room.size());
  const MapPart part = first.map.save(1).value();

  Robot second;
  second.map.adopt(part, turned, 0);
  second.map.settle();
  expect_same(second.map.confirmed(), first.map.confirmed());
  EXPECT_TRUE(second.map.save(0).value().head == part.head);
  EXPECT_EQ(decode_objects(part, turned).objects.at(0).landmark.looks.typical().values.size(), 64);
}

TEST(StoredObjects, ThePapersMethodsKeepTheirEstimates) {
  const ObjectOptions options{.method = "euclidean-correlated"};
  Robot first{.map = ObjectMap(BoxWorld().rig, options)};
  Robot second{.map = ObjectMap(BoxWorld().rig, options)};
  first.look(front_view, 8);
  first.map.settle();
  second.map.adopt(first.map.save(1).value(), poses, 2);
  expect_same(second.map.confirmed(), first.map.confirmed());
  second.look(front_view, 2);
  EXPECT_EQ(second.map.confirmed().at(0).observations, 10);
}

TEST(StoredObjects, DamageGivesAnErrorOrFiniteObjects) {
  Robot robot;
  robot.look(BoxWorld::looking({0, -9, 1}, test::table_centre), 5);
  const MapPart clean = robot.map.save(1).value();
  EXPECT_THROW(decode_objects(clean, {}), InputError);
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    MapPart part = clean;
    const int size = static_cast<int>(part.head.size());
    if (trial % 20 == 0) part.head.resize(random.below(size));
    for (int i = 0; i < 3 && !part.head.empty(); ++i) {
      // The tables stand at the front.
      const int span = std::min<int>(i == 0 ? 700 : size, static_cast<int>(part.head.size()));
      part.head[random.below(span)] = static_cast<char>(random.below(256));
    }
    try {
      for (const MapObject& object : merged({part, clean})) {
        ASSERT_TRUE(object.position.allFinite() && object.covariance.allFinite()) << trial;
      }
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 300);
}

TEST(StoredObjects, ALaterRunWithAnEarlierClockKeepsIdsAndSeesChanges) {
  const MapPart part = map_of(1, 0, 40);
  const std::vector<MapObject> before = merged({part});
  std::vector<BoxWorld::Box> changed = room;
  changed[1].centre = {-0.3, 1.4, 0.2};
  changed[3] = {"crate", {-1.3, 0.8, 0.25}, {0.5, 0.5, 0.5}};
  const MapPart later = map_of(2, 20, 60, part, changed);
  // The changes also outlast a merge with the old map, or with its other descendant.
  const MapPart sibling = map_of(3, 0, 1, part, {});
  for (const auto& after : {merged({later}), merged({part, later}), merged({sibling, later})}) {
    ASSERT_EQ(after.size(), 4);
    for (int i = 0; i < 3; ++i) {
      const MapObject& object = nearest(after, changed[i].centre);
      EXPECT_EQ(object.id, nearest(before, room[i].centre).id) << i;
      EXPECT_LT((object.position - changed[i].centre).norm(), 0.08) << i;
    }
    EXPECT_GT(nearest(after, changed[3].centre).id, before.back().id);
  }
}

TEST(StoredObjects, TheMapsIdsWinOverThoseFoundBeforeRelocalising) {
  const MapPart part = map_of(1, 0, 40);
  Robot robot{.world = {.boxes = room}, .keyframe = 1, .drift = Pose::transX(50)};
  robot.walk_round(20, 15, 3.2);
  robot.map.adopt(part, poses, 2);
  const std::vector<MapObject> objects = robot.map.confirmed();
  ASSERT_EQ(objects.size(), room.size());
  for (const MapObject& old : merged({part})) EXPECT_EQ(nearest(objects, old.position).id, old.id);
}

TEST(StoredObjects, NoRunCountsTwice) {
  const MapPart checkpoint = map_of(1, 0, 10);
  const MapPart whole = map_of(1, 0, 20);
  const MapPart descendant = map_of(2, 15, 20, whole);
  const MapPart stranger = map_of(3, 30, 20);
  expect_same(merged({whole, whole}), merged({whole}));
  expect_same(merged({checkpoint, whole}), merged({whole}));
  expect_same(merged({whole, descendant}), merged({descendant}));
  expect_same(merged({descendant, whole, checkpoint}), merged({descendant}));
  expect_same(merged({whole, stranger, whole, stranger}), merged({whole, stranger}));

  const auto noise = [](const MapPart& part) {
    return decode_objects(part, poses).objects.at(0).landmark.provenance.covariance().trace();
  };
  EXPECT_NEAR(noise(map_of(1, 0, 20, whole)) / noise(whole), 1, 0.03);
  EXPECT_LT(noise(map_of(4, 0, 20, whole)), 0.7 * noise(whole));
}

TEST(StoredObjects, FiveRobotsGiveEachObjectOnceAndBetter) {
  const auto rmse = [](const std::vector<MapObject>& objects) {
    double sum = 0;
    for (const MapObject& object : objects) {
      double least = HUGE_VAL;
      for (const BoxWorld::Box& box : room)
        least = std::min(least, (box.centre - object.position).squaredNorm());
      sum += least;
    }
    return std::sqrt(sum / static_cast<double>(objects.size()));
  };
  Random random(2);
  std::vector<MapPart> parts;
  KeyframePoses aligned;
  double alone = 0;
  for (int i = 0; i < 5; ++i) {
    parts.push_back(map_of(1 + i, 8 * i, 7));
    parts.back().anchors = {i};
    aligned[i] = Pose::trans(Vec3{random.normal(0.03), random.normal(0.03), random.normal(0.01)});
    alone += rmse(merged({parts.back()}, aligned)) / 5;
  }
  const std::vector<MapObject> objects = merged(parts, aligned);
  EXPECT_EQ(objects.size(), room.size());
  EXPECT_LT(rmse(objects), 0.8 * alone);
  RecordProperty("alone_m", std::to_string(alone));
  RecordProperty("merged_m", std::to_string(rmse(objects)));
}

TEST(StoredObjects, EvidenceStaysBoundedOverManyRuns) {
  ObjectProvenance provenance;
  for (RunId run = 1; run < 300; ++run) provenance.add({run, 5, Mat3::Identity()});
  EXPECT_EQ(provenance.evidence.size(), ObjectProvenance::kMaxRuns);
  EXPECT_NEAR(provenance.covariance()(0, 0), 1.0 / ObjectProvenance::kMaxRuns, 1e-12);
}

}  // namespace
}  // namespace sigmaslam
