#include "sim/recording_writer.h"

#include <gtest/gtest.h>

#include <opencv2/core.hpp>

#include "io/recording.h"
#include "io/trajectory_file.h"
#include "sim/rigs.h"
#include "support/files.h"

namespace sigmaslam {
namespace {

void expect_same_rig(const Rig& read, const Rig& stated) {
  ASSERT_EQ(read.cameras.size(), stated.cameras.size());
  ASSERT_EQ(read.imu.has_value(), stated.imu.has_value());
  for (std::size_t i = 0; i < read.cameras.size(); ++i) {
    const RigCamera& camera = read.cameras[i];
    const Vec3 point(0.5, -0.3, 1);
    EXPECT_LT(difference(camera.body_from_camera, stated.cameras[i].body_from_camera).norm(), 1e-9);
    EXPECT_LT((*camera.model.project(point) - *stated.cameras[i].model.project(point)).norm(),
              1e-6);
  }
  if (read.imu) {
    EXPECT_LT(difference(read.imu->body_from_imu, stated.imu->body_from_imu).norm(), 1e-9);
    EXPECT_EQ(read.imu->noise.accel_walk, stated.imu->noise.accel_walk);
  }
}

void expect_same_frame(const PendingFrame& read, const Frame& rendered) {
  EXPECT_EQ(read.stamp, rendered.stamp);
  const std::vector<View> views = read.decode(true);
  for (std::size_t i = 0; i < views.size(); ++i) {
    EXPECT_EQ(cv::norm(views[i].grey, rendered.views[i].grey), 0);
    if (rendered.views[i].depth.empty()) continue;
    EXPECT_LT(cv::norm(views[i].depth, rendered.views[i].depth, cv::NORM_INF), 1.1e-4);
  }
  ASSERT_EQ(read.detections.value().size(), rendered.detections->size());
  for (std::size_t i = 0; i < read.detections->size(); ++i) {
    EXPECT_EQ((*read.detections)[i].class_name, (*rendered.detections)[i].class_name);
    EXPECT_NEAR((*read.detections)[i].x2, (*rendered.detections)[i].x2, 0.01);
  }
}

void expect_reads_back(const Simulation& simulation, const std::string& truth_file) {
  const test::TempDir folder;
  write_recording(simulation, folder.path());
  const auto recording =
      open_recording({.path = folder.path(), .detections = folder.path() / "detections.json"});
  expect_same_rig(recording->rig(), simulation.stated_rig());
  std::size_t frames = 0;
  std::size_t samples = 0;
  while (const std::optional<Recording::Item> item = recording->next()) {
    if (const auto* sample = std::get_if<ImuSample>(&*item)) {
      EXPECT_LT((sample->accel - simulation.imu_samples().at(samples++).accel).norm(), 1e-8);
    } else {
      expect_same_frame(std::get<PendingFrame>(*item), simulation.render(frames++).frame);
    }
  }
  EXPECT_EQ(frames, simulation.frame_stamps().size());
  EXPECT_EQ(samples, simulation.imu_samples().size());
  EXPECT_TRUE(recording->skips().tallies().empty());
  const StampedPose last = read_trajectory(folder.path() / truth_file).back();
  EXPECT_LT(
      difference(last.world_from_body, simulation.state_at(last.stamp).world_from_body).norm(),
      1e-5);
}

constexpr const char* kEurocTruth = "mav0/state_groundtruth_estimate0/data.csv";

TEST(RecordingWriter, EachBuiltInRigReadsBackAsItWasSimulated) {
  for (const std::string rig : {"stereo-imu", "mono-imu", "stereo", "fisheye-imu", "rgbd"}) {
    SCOPED_TRACE(rig);
    expect_reads_back(
        Simulation(
            {.duration = 0.2, .rig = rig, .width = 96, .rest = 0, .calibration_delay = 0.01}),
        rig == "rgbd" ? "groundtruth.txt" : kEurocTruth);
  }
}

TEST(RecordingWriter, EachLensAndAWrongCalibrationReadBack) {
  const SimOptions options{
      .duration = 0.1, .rig = "fisheye-imu", .calibration_shift = 0.02, .calibration_turn = 2};
  Rig rig = sim::built_in_rig(options);
  const Pinhole pinhole{75, 62, 30, 31, 37, 30};
  rig.cameras[0].model =
      Camera(pinhole, Lens::kRadialTangential, std::array{-0.2, 0.05, 0.0, 0.001, 0.01});
  rig.cameras[1].model = Camera(pinhole, Lens::kEquidistant, std::array{0.01, -0.02});
  rig.cameras[2].model = Camera(pinhole, Lens::kDoubleSphere, std::array{-0.2, 0.6});
  rig.cameras[3].model = Camera(pinhole, Lens::kExtendedUnified, std::array{0.6, 1.1});
  rig.cameras[4].model = Camera(pinhole, Lens::kOmnidirectional, std::array{1.3, -0.1, 0.02});
  rig.imu->body_from_imu = Pose::rotX(1) * Pose::transY(0.1);
  expect_reads_back(Simulation(options, rig), kEurocTruth);
}

}  // namespace
}  // namespace sigmaslam
