#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include "report/markup.h"
#include "report/mesh_renderer.h"
#include "report/result_files.h"
#include "report/scene.h"

namespace sigmaslam {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

/// A cube from -1 to 1 seen from within, with a red floor and grey walls and ceiling.
Mesh room() {
  Mesh mesh;
  for (int axis = 0; axis < 3; ++axis) {
    for (const float side : {-1.0F, 1.0F}) {
      const Eigen::Vector3f centre = side * Eigen::Vector3f::Unit(axis);
      const Eigen::Vector3f u = -side * Eigen::Vector3f::Unit((axis + 1) % 3);
      const Eigen::Vector3f v = Eigen::Vector3f::Unit((axis + 2) % 3);
      const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
      mesh.vertices.insert(mesh.vertices.end(),
                           {centre - u - v, centre + u - v, centre + u + v, centre - u + v});
      const std::uint8_t other = centre.z() < 0 ? 0 : 200;
      mesh.colours.insert(mesh.colours.end(), 4, {200, other, other});
      mesh.triangles.push_back({first, first + 1, first + 2});
      mesh.triangles.push_back({first, first + 2, first + 3});
    }
  }
  return mesh;
}

/// The first tenth of the frames initialise, and one later frame is lost.
RunResult run_of(int frames) {
  RunResult result{.recording = "walk", .format = "EuRoC", .mesh = room(), .wall_seconds = 2};
  result.rig.cameras.push_back({.name = "cam0", .model = Camera({64, 48, 50, 50, 32, 24})});
  for (int i = 0; i < frames; ++i) {
    Estimate frame{.stamp = kSecond + i * 50 * kMillisecond,
                   .status = TrackingStatus::kTracking,
                   .world_from_body = Pose::rotZ(0.05 * i) * Pose::transX(0.5),
                   .covariance = 1e-4 * i * Mat6::Identity()};
    if (i < frames / 10) frame.status = TrackingStatus::kInitialising;
    if (i == frames / 2 + 1) frame.status = TrackingStatus::kLost;
    result.causal.push_back(frame);
    if (frame.has_pose()) result.trajectory.push_back({frame.stamp, frame.world_from_body});
  }
  result.grid = FloorGrid{
      .width = 3, .height = 2, .resolution = 1, .cells = std::vector(6, Occupancy::kFree)};
  result.objects = {{{.id = 7, .class_name = "chair", .size = Vec3::Ones(), .confirmed = true},
                     {.id = 8, .class_name = "ghost"}}};
  result.stages = {{"tracking", 1.5, 100}};
  return result;
}

TEST(MeshRenderer, DepthFromWithinIsExactAndHasNoCracks) {
  const MeshView view{
      .camera = {160, 120, 70, 70, 79.5, 59.5},
      .world_from_camera = Pose(Rotation::exp({1, 0.7, -0.4}), Vec3(0.5, -0.3, 0.2))};
  const MeshPicture picture = render_mesh(room(), view);
  double worst = 0;
  for (int y = 0; y < 120; ++y) {
    for (int x = 0; x < 160; ++x) {
      // The depth is that of the pixel's first sample.
      const Vec3 point = view.camera.back_project(Vec2(x - 0.25, y - 0.25), picture.depth(y, x));
      ASSERT_TRUE(point.allFinite());
      worst =
          std::max(worst, std::abs((view.world_from_camera * point).lpNorm<Eigen::Infinity>() - 1));
    }
  }
  EXPECT_LT(worst, 0.005);
}

TEST(MeshRenderer, AnOverviewLooksIntoTheRoomWhicheverWayIsUp) {
  for (const Vec3& up : {Vec3(0, 0, 1), Vec3(0, 0, -1), Vec3(0, -0.8, 0.6)}) {
    Mesh mesh = room();
    for (auto& vertex : mesh.vertices)
      vertex = level_from_world(up).inverse().cast<float>() * vertex;
    const MeshPicture picture = render_mesh(mesh, overview(mesh.vertices, up, 0.5, 0.8, {120, 90}));
    EXPECT_GT(picture.colour(62, 60)[0], 3 * picture.colour(62, 60)[1]);  // the floor, below
    EXPECT_EQ(picture.colour(25, 60)[0], picture.colour(25, 60)[1]);      // a far wall, above
    const cv::Mat drawn = picture.depth < 1e9;
    EXPECT_EQ(cv::countNonZero(drawn), cv::countNonZero(drawn(cv::Rect(1, 1, 118, 88))));
    EXPECT_GT(cv::countNonZero(drawn), 120 * 90 / 4);
  }
}

TEST(ResultFiles, SummaryHoldsCountsSharesAndCauses) {
  RunResult result = run_of(100);
  result.skips.add("frames", "a.png: cut short");
  result.error = "imu.csv: time runs backward";
  result.start_map = {.file = "a.sigmap", .relocalised_at = 3 * kSecond};
  const json summary = json::parse(summary_json(result));
  EXPECT_EQ(summary["map"]["relocalised_after_s"], 2);
  EXPECT_EQ(summary["counts"]["poses"], 89);
  EXPECT_EQ(summary["counts"]["objects"], 1);
  EXPECT_EQ(summary["status_share"], json({{"initialising", 0.1},
                                           {"tracking", 0.89},
                                           {"imu_only", 0},
                                           {"lost", 0.01},
                                           {"relocalising", 0}}));
  EXPECT_EQ(summary["skipped"]["frames"], json({{"count", 1}, {"first", "a.png: cut short"}}));
  EXPECT_EQ(summary["error"], *result.error);
  EXPECT_NEAR(summary["time"]["real_time_factor"].get<double>(), 4.95 / 2, 1e-9);
  EXPECT_EQ(summary["time"]["stages"]["tracking"]["calls"], 100);
  EXPECT_EQ(summary["calibration"]["cameras"][0]["resolution"], json({64, 48}));
}

TEST(ResultFiles, ObjectsAreTheConfirmedOnesAndMatricesAreRowMajor) {
  RunResult result = run_of(20);
  result.objects->at(0).axes(0, 1) = 5;
  const json objects = json::parse(objects_json(*result.objects))["objects"];
  ASSERT_EQ(objects.size(), 1);
  EXPECT_EQ(objects[0]["class"], "chair");
  EXPECT_EQ(objects[0]["axes"][1], 5);
  EXPECT_EQ(objects[0]["covariance"].size(), 9);
  EXPECT_EQ(json::parse(objects_json({}))["objects"], json::array());

  result.causal[2].covariance(0, 1) = 0.25;
  const std::string csv = covariance_csv(result.causal);
  EXPECT_THAT(csv, HasSubstr("rz_rz\n1.100000000,0.0002,0.25,0,"));
  EXPECT_EQ(std::ranges::count(csv, '\n'), 1 + result.trajectory.size());
}

TEST(Report, UsersTextStaysText) {
  const std::string name = "<i>a&b\"'\xff{}";
  RunResult result = run_of(20);
  result.recording = result.format = result.objects->at(0).class_name = name;
  result.rig.cameras[0].name = result.stages[0].name = name;
  result.objects->at(0).class_probabilities[name] = 1;
  result.error = name;
  result.start_map = {.file = name};
  result.warnings = {name};
  result.skips.add(name, name);
  const std::string page = report_html(result);
  EXPECT_THAT(page, Not(HasSubstr("<i>")));
  EXPECT_THAT(page, HasSubstr("&#60;i&#62;a&#38;b&#34;&#39;\uFFFD{}"));
  EXPECT_EQ(json::parse(summary_json(result))["recording"], "<i>a&b\"'\uFFFD{}");
  EXPECT_EQ(json::parse(objects_json(*result.objects))["objects"][0]["class"], "<i>a&b\"'\uFFFD{}");
}

TEST(Report, ShowsWhatThereIs) {
  const std::string whole = report_html(run_of(20));
  RunResult no_poses = run_of(20);
  no_poses.trajectory.clear();
  for (Estimate& frame : no_poses.causal) frame.status = TrackingStatus::kInitialising;
  for (const char* title : {"<h2>Map from the first camera", "<h2>Path from above"}) {
    EXPECT_THAT(whole, HasSubstr(title));
    EXPECT_THAT(report_html(no_poses), Not(HasSubstr(title)));
  }
  EXPECT_THAT(whole, Not(HasSubstr("ghost")));
  EXPECT_THAT(report_html({}), HasSubstr("No frame has a pose"));
  EXPECT_EQ(json::parse(summary_json({}))["status_share"]["tracking"], 0);

  RunResult one_frame = run_of(1);
  one_frame.mesh = Mesh();
  one_frame.causal[0].covariance.setConstant(NAN);
  EXPECT_THAT(report_html(one_frame), Not(HasSubstr("nan")));
}

TEST(Report, StaysSmallForALongRunAndStillShowsOneLostFrame) {
  RunResult result = run_of(200'000);
  result.objects->resize(5000, result.objects->at(0));
  const std::string page = report_html(result);
  EXPECT_LT(page.size(), 2'000'000);
  EXPECT_THAT(page, HasSubstr("<rect class='red'"));
}

/// A square of level ground, in which the red of a vertex tells its x.
Mesh ground(std::uint32_t side) {
  Mesh mesh;
  for (std::uint32_t i = 0; i < side * side; ++i) {
    const std::uint32_t x = i % side;
    const std::uint32_t y = i / side;
    mesh.vertices.emplace_back(x, y, 0);
    mesh.colours.push_back({static_cast<std::uint8_t>(x), 0, 0});
    if (x == 0 || y == 0) continue;
    mesh.triangles.push_back({i - side - 1, i - side, i});
    mesh.triangles.push_back({i - side - 1, i, i - 1});
  }
  return mesh;
}

TEST(Report, AThinnedMeshKeepsItsAreaAndItsColours) {
  const Mesh mesh = report::fit_mesh(ground(201), 200'000);
  EXPECT_LE(15 * mesh.vertices.size() + 12 * mesh.triangles.size(), 200'000);
  EXPECT_GT(mesh.triangles.size(), 7000);
  double area = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    const auto& at = mesh.vertices;
    area += (at.at(b) - at.at(a)).cross(at.at(c) - at.at(a)).z() / 2;
    ASSERT_NEAR(mesh.colours.at(a)[0], at[a].x(), 1);
  }
  EXPECT_NEAR(area, 200 * 200, 1500);
}

TEST(Report, StaysUnder20MegabytesWithALargeMap) {
  RunResult result = run_of(20);
  result.mesh = ground(1000);
  MapObject& object = result.objects->at(0);
  object.thumbnail.create(64, 64);
  cv::randu(object.thumbnail, 0, 256);
  result.objects->resize(5000, MapObject(object));
  const std::string page = report_html(result);
  EXPECT_LT(page.size(), 16'000'000);
  EXPECT_THAT(page, HasSubstr("<img alt='' src='data:image/jpeg"));
}

TEST(Report, EmbedsPicturesInBase64) {
  EXPECT_THAT(report::picture("foob\xff", "png", {1, 1}, ""), HasSubstr("base64,Zm9vYv8='"));
}

}  // namespace
}  // namespace sigmaslam
