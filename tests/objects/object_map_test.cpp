#include "objects/object_map.h"

#include <gtest/gtest.h>

#include <numbers>

#include "box_world.h"
#include "depth/depth_estimator.h"
#include "io/recording.h"
#include "io/trajectory_file.h"
#include "support/files.h"

namespace sigmaslam {
namespace {

using test::BoxWorld;

const Vec3 table_centre(0, 0, 0.35);
const Vec3 table_size(1.2, 0.6, 0.7);
const Pose front_view = BoxWorld::looking({0.8, -2.4, 1.5}, table_centre);

class ObjectMapTest : public testing::Test {
 protected:
  /// At 10 Hz. The estimate is off by `drift`, and hangs on `keyframe`.
  void look(const Pose& pose, int frames = 1) {
    for (int i = 0; i < frames; ++i) {
      stamp += 100 * kMillisecond;
      const Estimate estimate{.stamp = stamp,
                              .world_from_body = drift * pose,
                              .covariance = covariance,
                              .keyframe = keyframe,
                              .world_from_keyframe = drift};
      world.show(map, pose, estimate, random, miss_rate);
    }
  }

  void walk_round() {
    for (int step = 0; step < 40; ++step) {
      const double angle = step * std::numbers::pi / 20;
      look(BoxWorld::looking({2.4 * std::cos(angle), 2.4 * std::sin(angle), 1.5}, table_centre));
    }
  }

  void expect_the_table() {
    const std::vector<MapObject> objects = map.confirmed();
    ASSERT_EQ(objects.size(), 1);
    EXPECT_EQ(objects[0].id, 0);
    EXPECT_LT((objects[0].position - table_centre).norm(), 0.05);
    EXPECT_LT((objects[0].size - table_size).norm(), 0.12);
    EXPECT_GT(objects[0].existence, 0.9);
  }

  /// Two passes along two rows of like chairs, behind pillars. Gives the F1 after the loop closes.
  double f1_on_rows(const std::string& method) {
    map = ObjectMap(world.rig, {.method = method});
    world.boxes = {{"", {1.5, -1, 1}, {0.3, 0.3, 2}}, {"", {4, -1, 1}, {0.3, 0.3, 2}}};
    for (int i = 0; i < 16; ++i) {
      world.boxes.push_back({"chair", {0.75 * (i % 8), i < 8 ? 0 : 1.1, 0.4}, {0.45, 0.45, 0.8}});
    }
    miss_rate = 0.15;
    KeyframePoses closed;
    for (int step = 0; step < 120; ++step) {
      if (step % 5 == 0) {
        closed[++keyframe] = Pose();
        drift = Pose::trans(0.003 * step, 0.001 * step, 0);
        covariance.topLeftCorner<3, 3>() = std::pow(0.002 * step, 2) * Mat3::Identity();
      }
      const double x = 0.1 * std::min(step, 120 - step) - 0.4;
      look(BoxWorld::looking({x, -2.2, 1.7}, {x, 0.5, 0.4}));
    }
    map.move_anchors(closed);
    const std::vector<MapObject> objects = map.confirmed();
    const auto found = std::ranges::count_if(world.boxes, [&](const BoxWorld::Box& box) {
      return std::ranges::any_of(objects, [&](const MapObject& object) {
        return (object.position - box.centre).norm() < 0.35;
      });
    });
    return 2.0 * static_cast<double>(found) / static_cast<double>(16 + objects.size());
  }

  BoxWorld world{.boxes = {{"table", table_centre, table_size}}};
  ObjectMap map{world.rig, {}};
  Random random{1};
  Stamp stamp = 0;
  KeyframeId keyframe = 0;
  Pose drift;
  Mat6 covariance = Mat6::Zero();
  double miss_rate = 0;
};

TEST_F(ObjectMapTest, WalkingRoundATableGivesOneTableOfItsSize) {
  walk_round();
  expect_the_table();
}

TEST_F(ObjectMapTest, MapsBoxesFromAnotherLensAndPlace) {
  const std::array<double, 2> barrel{-0.25, 0.06};
  world.rig.cameras[0] = {
      .model = Camera({752, 480, 420, 420, 370, 245}, Lens::kRadialTangential, barrel),
      .body_from_camera = Pose(Rotation::rotY(0.1), Vec3(0.2, 0, 0))};
  map = ObjectMap(world.rig, {});
  walk_round();
  expect_the_table();
}

TEST_F(ObjectMapTest, TheUnseenSideWidensTheCovariance) {
  look(BoxWorld::looking({0, -2.5, 0.4}, table_centre), 10);
  const MapObject table = map.confirmed().at(0);
  EXPECT_GT(table.covariance(1, 1), 4 * table.covariance(0, 0));
  EXPECT_LT(std::abs(table.position.y()), 2 * std::sqrt(table.covariance(1, 1)));
}

TEST_F(ObjectMapTest, PoseUncertaintyDoesNotAverageAway) {
  covariance(2, 2) = 0.25;
  walk_round();
  EXPECT_NEAR(map.confirmed().at(0).covariance(2, 2), 0.27, 0.02);
}

TEST_F(ObjectMapTest, ExistenceHoldsOutOfViewAndBehindAWall) {
  for (const char* method : {"bpda", "euclidean-correlated"}) {
    map = ObjectMap(world.rig, {.method = method});
    world.boxes.resize(1);
    look(front_view, 10);
    const double before = map.confirmed().at(0).existence;
    stamp += 60 * kSecond;
    look(BoxWorld::looking({0, -2, 1}, {0, -5, 0}), 10);
    world.boxes.push_back({"", {0, -1.2, 1}, {5, 0.1, 2}});
    look(front_view, 10);
    EXPECT_EQ(map.confirmed().at(0).existence, before) << method;
  }
}

TEST_F(ObjectMapTest, ARemovedObjectGoesAndComesBackUnderItsId) {
  look(front_view, 10);
  const auto boxes = std::exchange(world.boxes, {});
  look(front_view, 12);
  EXPECT_TRUE(map.confirmed().empty());
  world.boxes = boxes;
  walk_round();
  expect_the_table();
}

TEST_F(ObjectMapTest, APushedObjectIsFoundInItsNewPlace) {
  world.boxes[0].centre.y() += 0.7;
  look(front_view, 10);
  world.boxes[0].centre = table_centre;
  walk_round();
  const std::vector<MapObject> objects = map.confirmed();
  ASSERT_EQ(objects.size(), 1);
  EXPECT_LT((objects[0].position - table_centre).norm(), 0.1);
}

TEST_F(ObjectMapTest, AWalkingPersonLeavesNoRow) {
  for (const double step : {0.04, 0.08, 0.14}) {
    map = ObjectMap(world.rig, {});
    world.boxes = {{"person", {-2.5, 0.5, 0.85}, {0.4, 0.3, 1.7}}};
    for (; world.boxes[0].centre.x() < 3.5; world.boxes[0].centre.x() += step) {
      look(BoxWorld::looking({0, -2.5, 1.2}, {0, 0, 0.8}));
      EXPECT_LE(map.confirmed().size(), 1) << step;
    }
    EXPECT_TRUE(map.confirmed().empty()) << step;
  }
}

TEST_F(ObjectMapTest, ObjectsFollowTheirKeyframes) {
  const Pose move(Rotation::rotZ(0.5), Vec3(30, -2, 1));
  for (const char* method : {"bpda", "mahalanobis-correlated"}) {
    map = ObjectMap(world.rig, {.method = method});
    look(front_view, 10);
    const MapObject before = map.confirmed().at(0);
    map.move_anchors({{0, move}, {7, Pose()}});
    const MapObject after = map.confirmed().at(0);
    const Mat3 turn = move.rotationMatrix();
    EXPECT_LT((after.position - move * before.position).norm(), 0.03) << method;
    EXPECT_TRUE(after.covariance.isApprox(turn * before.covariance * turn.transpose(), 0.2));
  }
}

TEST_F(ObjectMapTest, ALoopClosureMergesTheTwoCopies) {
  walk_round();
  keyframe = 1;
  drift = Pose::transX(20);
  walk_round();
  ASSERT_EQ(map.confirmed().size(), 2);
  map.move_anchors({{0, Pose()}, {1, Pose()}});
  expect_the_table();
  EXPECT_EQ(map.confirmed()[0].observations, 80);
}

TEST_F(ObjectMapTest, RowsOfLookAlikesSurviveOcclusionDriftAndALoop) {
  const double f1 = f1_on_rows("bpda");
  RecordProperty("bpda", std::to_string(f1));
  EXPECT_GE(f1, 0.9);
  for (const char* method : {"euclidean-correlated", "mahalanobis-correlated"}) {
    const double papers = f1_on_rows(method);
    RecordProperty(method, std::to_string(papers));
    EXPECT_GT(f1, papers) << method;
  }
}

TEST_F(ObjectMapTest, CountsBoxesThatCannotBePlaced) {
  DepthImage image{.camera = world.depth_camera};
  image.depth = cv::Mat1f(96, 128, 2.0F);
  image.sigma = cv::Mat1f(96, 128, 0.01F);
  image.depth.colRange(0, 32) = 0.0F;
  image.depth.colRange(32, 64) = NAN;
  const std::vector<Detection> boxes{
      {700, 10, 800, 90, "outside"},     {400, 50, 400, 90, "flat"},
      {NAN, 10, 400, 90, "nan"},         {400, 10, 500, 90, "score", NAN},
      {10, 10, 300, 200, "no depth"},    {400, 100, 500, 200, "good"},
      {500, 300, 1e12, 1e12, "overhang"}};
  for (int i = 0; i < 5; ++i) map.update(boxes, image, {.stamp = i * kSecond});
  map.update(boxes, image, {.stamp = kSecond});
  EXPECT_EQ(map.skips().count("object_frames"), 1);
  EXPECT_EQ(map.skips().count("detections"), 4 * 5);
  EXPECT_EQ(map.skips().count("detections_without_depth"), 5);
  EXPECT_EQ(map.confirmed().size(), 2);
}

std::vector<MapObject> map_real_clip(const std::string& name, const std::string& method) {
  const std::filesystem::path folder = test::real_data(name);
  const auto recording = open_recording({.path = folder, .detections = folder / "detections.json"});
  const Trajectory poses = read_trajectory(folder / "groundtruth.txt");
  DepthEstimator depth(recording->rig(), {});
  ObjectMap map(recording->rig(), {.method = method});
  while (const auto item = recording->next()) {
    const auto& frame = std::get<PendingFrame>(*item);
    map.update(frame.detections.value(), depth.estimate({frame.stamp, frame.decode(true)}),
               {.stamp = frame.stamp, .world_from_body = pose_at(poses, frame.stamp, 0).value()});
  }
  return map.confirmed();
}

TEST(RealObjects, TheCabinetIsOneObjectOfItsSize) {
  SKIP_WITHOUT_REAL_DATA();
  Vec3 centre;
  Vec3 half;
  double yaw = 0;
  std::ifstream(test::real_data("cabinet_rgbd") / "truth_objects.txt") >> centre.x() >>
      centre.y() >> centre.z() >> yaw >> half.x() >> half.y() >> half.z();
  for (const char* method : {"bpda", "euclidean-correlated"}) {
    const std::vector<MapObject> objects = map_real_clip("cabinet_rgbd", method);
    ASSERT_EQ(objects.size(), 1) << method;
    const Vec3 offset = Rotation::rotZ(-yaw) * Vec3(objects[0].position - centre);
    EXPECT_TRUE((offset.array().abs() < half.array()).all()) << method;
    EXPECT_LT((objects[0].size.array() / (2 * half.array()) - 1).abs().maxCoeff(), 0.25) << method;
  }
}

TEST(RealObjects, TheKitchenHasItsTableAndThreeChairsOnceEach) {
  SKIP_WITHOUT_REAL_DATA();
  const std::vector<MapObject> objects = map_real_clip("kitchen_rgbd", "bpda");
  EXPECT_EQ(std::ranges::count(objects, "dining table", &MapObject::class_name), 1);
  EXPECT_EQ(std::ranges::count(objects, "chair", &MapObject::class_name), 3);
}

}  // namespace
}  // namespace sigmaslam
