#include "objects/object_map.h"

#include <gtest/gtest.h>

#include "depth/depth_estimator.h"
#include "io/recording.h"
#include "io/trajectory_file.h"
#include "robot.h"
#include "support/files.h"

namespace sigmaslam {
namespace {

using test::BoxWorld;
using test::front_view;
using test::table_centre;
using test::table_size;

class ObjectMapTest : public testing::Test, public test::Robot {
 protected:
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

TEST_F(ObjectMapTest, AfterALoopEachViewGoesWithItsOwnKeyframe) {
  walk_round(20, 20);
  keyframe = 1;
  drift = Pose::trans(0.1, 0.2, 0);
  walk_round(0, 20);
  map.move_anchors({{0, Pose()}, {1, Pose()}});
  expect_the_table();
}

TEST_F(ObjectMapTest, AfterALoopViewsGivenToTheWrongChairGoToTheRightOne) {
  const auto far_side_sigma = [&](bool refine) {
    map = ObjectMap(world.rig, {.refine = refine});
    world.boxes = {{"chair", {0, 0, 0.4}, {0.4, 0.4, 0.8}},
                   {"chair", {0.7, 0, 0.4}, {0.4, 0.4, 0.8}}};
    keyframe = 0;
    drift = Pose();
    look(BoxWorld::looking({0.35, -2.5, 1.4}, {0.35, 0, 0.4}), 10);
    // From behind, only the first is detected, and the drift puts it in the second's place.
    keyframe = 1;
    drift = Pose::transX(0.7);
    world.boxes[1].class_name = "";
    look(BoxWorld::looking({0.35, 2.5, 1.4}, {0.35, 0, 0.4}), 3);
    map.move_anchors({{0, Pose()}, {1, Pose()}});
    const std::vector<MapObject> chairs = map.confirmed();
    EXPECT_EQ(chairs.size(), 2);
    return std::sqrt(std::ranges::min(chairs, {}, [](const MapObject& chair) {
                       return chair.position.x();
                     }).covariance(1, 1));
  };
  EXPECT_LT(far_side_sigma(true), 0.5 * far_side_sigma(false));
}

TEST_F(ObjectMapTest, AnIdThatDriftGaveToTheNeighbourGoesBackAfterTheLoop) {
  world.boxes = {{"chair", {0, 0, 0.4}, {0.4, 0.4, 0.8}}, {"chair", {1, 0, 0.4}, {0.4, 0.4, 0.8}}};
  const Pose view = BoxWorld::looking({0.5, -2.5, 1.4}, {0.5, 0, 0.4});
  look(view, 10);
  const std::vector<MapObject> before = map.confirmed();
  keyframe = 1;
  drift = Pose::transX(0.65);
  covariance(0, 0) = 0.4 * 0.4;
  stamp += 20 * kSecond;
  look(view, 8);
  map.move_anchors({{0, Pose()}, {1, Pose()}});
  const std::vector<MapObject> after = map.confirmed();
  ASSERT_EQ(after.size(), 2);
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(after[i].id, before.at(i).id);
    EXPECT_LT((after[i].position - before[i].position).norm(), 0.05);
  }
}

TEST_F(ObjectMapTest, OnlyWhenCoupledDoObjectsMeasureTheDrift) {
  for (const bool couple : {false, true}) {
    map = ObjectMap(world.rig, {.couple = couple});
    keyframe = 0;
    drift = Pose();
    look(front_view, 40);
    EXPECT_TRUE(map.take_constraints().empty());
    keyframe = 1;
    drift = Pose::trans(0.08, -0.05, 0);
    look(front_view, 3);
    const std::vector<Constraint> constraints = map.take_constraints();
    ASSERT_EQ(constraints.size(), couple ? 1 : 0);
    if (!couple) continue;
    const auto& [anchor, own, anchor_from_keyframe, information] = constraints[0];
    EXPECT_EQ(std::pair(anchor, own), std::pair(KeyframeId{0}, KeyframeId{1}));
    // In truth the two keyframes coincide.
    EXPECT_LT((anchor_from_keyframe * table_centre - table_centre).norm(), 0.03);
    EXPECT_NEAR(1 / std::sqrt(information(0, 0)), 0.11, 0.05);
  }
}

TEST_F(ObjectMapTest, ACarriedObjectKeepsItsIdByItsLook) {
  for (const bool is_same : {true, false}) {
    map = ObjectMap(world.rig, {});
    world.boxes = {{"bin", {-1, 0, 0.2}, {0.3, 0.3, 0.4}, {200, 40, 40}}};
    look(front_view, 15);
    world.boxes[0].centre = {1.2, 0, 0.2};
    if (!is_same) world.boxes[0].colour = {40, 200, 40};
    look(front_view, 25);
    ASSERT_EQ(map.confirmed().size(), 1);
    EXPECT_EQ(map.confirmed()[0].id == 0, is_same);
    EXPECT_NEAR(map.confirmed()[0].position.x(), 1.2, 0.1);
  }
}

TEST_F(ObjectMapTest, TheThumbnailIsOfTheNearestView) {
  look(BoxWorld::looking({0, -4, 1}, table_centre), 4);
  world.boxes[0].colour = {240, 0, 0};
  look(BoxWorld::looking({0, -2, 1}, table_centre));
  world.boxes[0].colour = {0, 240, 0};
  look(BoxWorld::looking({0, -4, 1}, table_centre), 4);
  const cv::Mat3b thumbnail = map.confirmed().at(0).thumbnail;
  EXPECT_EQ(thumbnail.cols, 64);
  EXPECT_GT(thumbnail(thumbnail.rows / 2, 32)[0], 100);
}

TEST_F(ObjectMapTest, AMaskTellsAnObjectFromWhatFillsItsBox) {
  for (const bool has_mask : {false, true}) {
    map = ObjectMap(world.rig, {});
    DepthImage image{.camera = world.depth_camera};
    image.depth = cv::Mat1f(96, 128, 4.0F);
    image.sigma = cv::Mat1f(96, 128, 0.005F);
    image.depth(cv::Rect(40, 20, 48, 48)) = 3.0F;
    image.depth(cv::Rect(40, 32, 48, 36)) = 2.0F;
    Detection chair{200, 100, 440, 340, "chair"};
    if (has_mask) chair.mask = cv::Mat1b({4, 1}, {1, 0, 0, 0});
    for (int i = 0; i < 6; ++i) map.update({&chair, 1}, image, {.stamp = i * kSecond});
    EXPECT_NEAR(map.confirmed().at(0).position.z(), has_mask ? 3 : 2, 0.05);
  }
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
  const std::vector<Detection> boxes{{700, 10, 800, 90, "outside"},
                                     {400, 50, 400, 90, "flat"},
                                     {NAN, 10, 400, 90, "nan"},
                                     {400, 10, 500, 90, "score", NAN},
                                     {10, 10, 300, 200, "no depth"},
                                     {400, 100, 500, 200, "good"},
                                     {500, 300, 1e12, 1e12, "overhang"},
                                     {400, 10, 500, 90, "scores", 1, {{"other", 7}}},
                                     {400, 10, 500, 90, "embedding", 1, {}, {1, NAN}}};
  for (int i = 0; i < 5; ++i) {
    const std::vector<Association> found = map.update(boxes, image, {.stamp = i * kSecond});
    for (int k = 0; k < std::ssize(boxes); ++k) {
      EXPECT_EQ(found.at(k).id, k == 5 || k == 6 ? std::optional<ObjectId>(k - 5) : std::nullopt);
    }
  }
  map.update(boxes, image, {.stamp = kSecond});
  EXPECT_EQ(map.skips().count("object_frames"), 1);
  EXPECT_EQ(map.skips().count("detections"), 6 * 5);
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
    const std::vector<View> views = frame.decode(true);
    map.update(frame.detections.value(), depth.estimate({frame.stamp, views}),
               {.stamp = frame.stamp, .world_from_body = pose_at(poses, frame.stamp, 0).value()},
               views[0]);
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
