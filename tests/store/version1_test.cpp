// tests/data/version1.sigmap is two short runs of a simulated stereo rig with an IMU, the second in
// the map of the first. Never make it anew: it stands for the maps that users have. The values here
// are those that its runs reported.

#include "objects/fragments.h"
#include "objects/stored_objects.h"
#include "pipeline/loaded_map.h"
#include "places/places.h"
#include "store/map_file.h"
#include "support/files.h"

namespace sigmaslam {
namespace {

double gap(const Vec3& a, const Vec3& b) { return (a - b).norm(); }

StoredMap committed_map() { return read_map(TEST_DATA "/version1.sigmap"); }

/// As it was committed, and as this release saves it again.
class VersionOne : public testing::TestWithParam<bool> {
 protected:
  VersionOne() {
    if (!GetParam()) return;
    map.dense = LoadedMap(map, {}).save();
    write_map(folder.path() / "map.sigmap", map);
    map = read_map(folder.path() / "map.sigmap");
  }

  test::TempDir folder;
  StoredMap map = committed_map();
};

INSTANTIATE_TEST_SUITE_P(SavedAgain, VersionOne, testing::Bool());

TEST_P(VersionOne, HasItsRunsAndGraph) {
  ASSERT_EQ(map.runs.size(), 2);
  const MapRun& run = map.runs[1];
  EXPECT_EQ(run.id, 0xa630776a6fb8eec6);
  const Trajectory poses = map.trajectory(run);
  ASSERT_EQ(poses.size(), 8);
  EXPECT_EQ(poses.back().stamp, 1'700'000'002 * kSecond);
  const Pose& last = poses.back().world_from_body;
  EXPECT_LT(gap(last.translation(), {1.886609, -0.490485, 0.302538}), 1e-5);
  EXPECT_LT(gap(last.unit_quaternion().vec(), {-0.087079, 0.104007, 0.698606}), 1e-5);

  ASSERT_EQ(run.rig.cameras.size(), 2);
  const RigCamera& right = run.rig.cameras[1];
  EXPECT_EQ(right.model.intrinsics().cx, 99.5);
  EXPECT_EQ(right.model.coefficients()[0], -0.2);
  EXPECT_LT(gap(right.body_from_camera.translation(), {0.04, -0.05, 0.01}), 1e-5);
  ASSERT_TRUE(run.rig.imu);
  EXPECT_EQ(run.rig.imu->noise.accel_walk, 0.003);
  EXPECT_EQ(run.rig.time_offset, -614'004);
  EXPECT_EQ(map.graph.poses.size(), 5);
  EXPECT_EQ(map.graph.edges.size(), 4);
  EXPECT_TRUE(map.graph.knows_gravity);
}

TEST_P(VersionOne, ItsPlacesAreRecognised) {
  ASSERT_EQ(map.places.size(), 3);
  Places places;
  places.add(map.places[0]);
  const Glance glance = map.places[1].glance();
  const auto found = places.recognise(glance, places.features_of(glance), map.graph.poses);
  ASSERT_TRUE(found);
  const Pose& pose = map.graph.poses.at(map.places[1].keyframe);
  EXPECT_GT(gap(pose.translation(), map.graph.poses.at(map.places[0].keyframe).translation()), 0.1);
  EXPECT_LT(difference(found->map_from_body(map.graph.poses), pose).norm(), 0.02);
}

TEST_P(VersionOne, AnswersQueries) {
  const auto submaps = LoadedMap(map, {}).submaps().snapshot();
  const Vec3 over_table(1.5, 1.3, -0.1);
  EXPECT_EQ(submaps->occupancy(over_table), Occupancy::kFree);
  EXPECT_EQ(submaps->occupancy(Vec3(1.5, 1.3, -0.5)), Occupancy::kOccupied);
  EXPECT_EQ(submaps->occupancy(Vec3(-2, -2, 0)), Occupancy::kUnknown);
  const RayStop stop = submaps->cast_ray(over_table, -Vec3::UnitZ(), 2);
  EXPECT_EQ(stop.occupancy, Occupancy::kOccupied);
  EXPECT_NEAR(stop.distance, 0.3, 0.01);
}

TEST_P(VersionOne, GivesItsMesh) {
  const Mesh mesh = LoadedMap(map, {}).views().mesh.value_or(Mesh());
  double area = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    area +=
        (mesh.vertices[b] - mesh.vertices[a]).cross(mesh.vertices[c] - mesh.vertices[a]).norm() / 2;
  }
  Vec3 middle = Vec3::Zero();
  Vec3 colour = Vec3::Zero();
  const auto count = static_cast<double>(mesh.vertices.size());
  for (const auto& vertex : mesh.vertices) middle += vertex.cast<double>() / count;
  for (const auto& [red, green, blue] : mesh.colours) colour += Vec3(red, green, blue) / count;
  // Wide enough for a better way of meshing the same cells.
  EXPECT_NEAR(area, 14.5, 1);
  EXPECT_LT(gap(middle, {3.35, 0.03, -0.81}), 0.1);
  EXPECT_LT(gap(colour, {131.5, 116.8, 99.4}), 5);
}

TEST_P(VersionOne, GivesItsObjects) {
  const std::vector<MapObject> objects = LoadedMap(map, {}).objects().objects();
  std::map<ObjectId, std::string> classes;
  for (const MapObject& object : objects) classes[object.id] = object.class_name;
  ASSERT_EQ(classes, (decltype(classes){{3, "chair"}, {6, "dining table"}, {7, "chair"}}));
  const MapObject& table = *std::ranges::find(objects, 6, &MapObject::id);
  // A later release may fit a better box to the same views.
  EXPECT_LT(gap(table.position, {1.39, 1.13, -0.61}), 0.1);
  EXPECT_NEAR(table.size.norm(), 1.73, 0.2);
  EXPECT_EQ(table.observations, 6);
  EXPECT_NEAR(table.existence, 0.99966, 1e-5);
  EXPECT_FALSE(table.thumbnail.empty());

  const StoredObjects stored = decode_objects(*map.dense.objects, map.graph.poses);
  const auto saved =
      std::ranges::find(stored.objects, 6, [](auto& one) { return one.landmark.id; });
  EXPECT_FALSE(saved->landmark.looks.components().empty());
  if (GetParam()) return;  // saving makes the estimate anew
  EXPECT_NEAR(saved->estimate.covariance(0, 1), 0.0109855, 1e-6);
}

TEST(Fragments, JoinOnlyAnObjectOfTheirClassThatWasSeenFarMore) {
  const StoredMap map = committed_map();
  const auto left_after_copying = [&](int observations, const std::string& label) {
    StoredObjects stored = decode_objects(*map.dense.objects, map.graph.poses);
    StoredObject copy =
        *std::ranges::find(stored.objects, 6, [](auto& one) { return one.landmark.id; });
    copy.landmark.id = stored.next_id++;
    copy.landmark.observations = observations;
    copy.landmark.classes = {};
    copy.landmark.classes.add(ClassBelief::Votes{{label, 1.0}});
    stored.objects.push_back(copy);
    stored = decode_objects(encode_objects(stored), map.graph.poses);
    return without_fragments(stored).objects.size() + 1 - stored.objects.size();
  };
  EXPECT_EQ(left_after_copying(2, "dining table"), 0);
  EXPECT_EQ(left_after_copying(5, "dining table"), 1);
  EXPECT_EQ(left_after_copying(2, "laptop"), 1);
}

}  // namespace
}  // namespace sigmaslam
