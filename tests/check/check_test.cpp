#include "check/check.h"

#include <gmock/gmock.h>

#include <opencv2/core.hpp>

#include "check/simulated_recording.h"
#include "check/statistics.h"
#include "depth/rectification.h"

namespace sigmaslam::test {
namespace {

using check::kDegree;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using Plant = std::function<void(SimulatedRecording&)>;

std::vector<std::string> lines(Footage& footage, const Plant& plant = [](auto&) {}) {
  SimulatedRecording recording(footage);
  plant(recording);
  std::vector<std::string> found;
  for (const Finding& finding : check_recording(recording, CheckEffort::kQuick).findings) {
    found.push_back(finding.line());
  }
  return found;
}

auto only(const std::string& start, const std::string& words = "") {
  return ElementsAre(testing::AllOf(StartsWith(start), HasSubstr(words)));
}

Plant each_sample(const std::function<void(ImuSample&)>& change) {
  return
      [change](SimulatedRecording& recording) { std::ranges::for_each(recording.samples, change); };
}

Plant each_frame(const std::function<void(std::vector<View>&, std::size_t)>& change) {
  return [change](SimulatedRecording& recording) {
    recording.views = [change, clean = recording.views](std::size_t index) {
      std::vector<View> views = clean(index);
      change(views, index);
      return views;
    };
  };
}

Plant turned(double degrees, const Vec3& axis) {
  return [=](SimulatedRecording& recording) {
    recording.stated.imu->body_from_imu.so3() *= Rotation::exp(degrees * kDegree * axis);
  };
}

SimOptions small(SimOptions options) {
  options.width = 256;
  options.colour = false;
  options.exposure_time = 0;
  return options;
}

Footage& handheld() {
  static Footage footage(small({.duration = 14, .rest = 0}));
  return footage;
}

TEST(Check, PassesACleanRecordingAfterReadingLittleOfIt) {
  SimulatedRecording recording(handheld());
  EXPECT_THAT(check_recording(recording, CheckEffort::kQuick).findings, IsEmpty());
  EXPECT_LE(recording.decoded, 60);
  EXPECT_TRUE(recording.next());
}

TEST(Check, NamesFaultsOfTheImu) {
  EXPECT_THAT(lines(handheld(), each_sample([](auto& s) { s.gyro /= kDegree; })),
              only("fault: gyroscope-units"));
  EXPECT_THAT(lines(handheld(), each_sample([](auto& s) { s.accel /= kGravity; })),
              only("fault: accelerometer-units", "in g"));
  EXPECT_THAT(lines(handheld(), each_sample([](auto& s) { s.accel *= 100; })),
              only("fault: accelerometer-units", "factor"));
  const Plant without_gravity = each_sample([](ImuSample& sample) {
    const Pose world_from_body = handheld().simulation.state_at(sample.stamp).world_from_body;
    sample.accel -= world_from_body.so3().inverse() * Vec3(0, 0, kGravity);
  });
  EXPECT_THAT(lines(handheld(), without_gravity), only("fault: gravity-removed"));
}

TEST(Check, TellsFaultsOfMountingAndTimeFromWarnings) {
  const auto shifted = [](Stamp by) { return each_sample([by](auto& s) { s.stamp += by; }); };
  EXPECT_THAT(lines(handheld(), turned(90, Vec3::UnitZ())), only("fault: camera-imu-rotation"));
  EXPECT_THAT(lines(handheld(), turned(7, Vec3::UnitY())), only("fault: camera-imu-rotation"));
  EXPECT_THAT(lines(handheld(), turned(3, Vec3::UnitY())), only("warning: camera-imu-rotation"));
  EXPECT_THAT(lines(handheld(), shifted(-400 * kMillisecond)), only("fault: clock-offset", "late"));
  EXPECT_THAT(lines(handheld(), shifted(30 * kMillisecond)),
              only("warning: clock-offset", "early"));
  EXPECT_THAT(lines(handheld(), shifted(-100 * kSecond)), only("fault: clock-offset", "before"));
  EXPECT_THAT(lines(handheld(), shifted(1700 * kMillisecond)),
              only("warning: camera-imu-mismatch"));
}

TEST(Check, AcceptsTheTimeShiftThatItAdvises) {
  const Plant shifted = each_sample([](auto& s) { s.stamp += 200 * kMillisecond; });
  const std::string advice = lines(handheld(), shifted).at(0);
  const std::string key = "timeshift_cam_imu to ";
  const double shift = std::stod(advice.substr(advice.find(key) + key.size()));
  EXPECT_NEAR(shift, 0.2, 0.005);
  const Plant mended = [&](SimulatedRecording& recording) {
    shifted(recording);
    recording.stated.time_offset = from_seconds(shift);
  };
  EXPECT_THAT(lines(handheld(), mended), IsEmpty());
}

TEST(Check, NamesTwoFaultsAtOnce) {
  const Plant both = [](SimulatedRecording& recording) {
    for (RigCamera& camera : recording.stated.cameras)
      camera.body_from_camera = camera.body_from_camera.inverse();
    for (ImuSample& sample : recording.samples) sample.stamp += 150 * kMillisecond;
  };
  EXPECT_THAT(lines(handheld(), both),
              ElementsAre(HasSubstr("the inverse fits"), StartsWith("fault: clock-offset")));
}

TEST(Check, NamesFaultsOfThePair) {
  EXPECT_THAT(
      lines(handheld(), each_frame([](auto& views, auto) { std::swap(views[0], views[1]); })),
      only("fault: stereo-swapped"));
  EXPECT_THAT(lines(handheld(),
                    each_frame([](auto& views, auto i) { views[1] = handheld().views(i + 2)[1]; })),
              only("fault: stereo-unsynchronised", "after"));
  EXPECT_THAT(lines(handheld(), [](auto& r) { r.second_camera_delay = 10 * kMillisecond; }),
              only("fault: stereo-unsynchronised", "10.0 ms"));
  const Plant bent = [](auto& r) {
    r.stated.cameras[1].body_from_camera.so3() *= Rotation::rotX(1.5 * kDegree);
  };
  EXPECT_THAT(lines(handheld(), bent), only("warning: stereo-calibration"));
}

TEST(Check, NamesRectifiedPictures) {
  const Rig& rig = handheld().simulation.rig();
  const Plant undistorted = each_frame([&](std::vector<View>& views, auto) {
    for (std::size_t i = 0; i < views.size(); ++i) {
      const Camera& camera = rig.cameras[i].model;
      const Rotation turn =
          rig.cameras[i].body_from_camera.so3().inverse() * rig.cameras[0].body_from_camera.so3();
      views[i].grey = Resampler(camera, turn, camera.intrinsics()).smooth(views[i].grey);
    }
  });
  EXPECT_THAT(lines(handheld(), undistorted), only("fault: already-rectified"));
}

TEST(Check, TellsAWrongResolutionFromABadFrame) {
  const auto wrong_until = [](std::size_t end) {
    return each_frame([end](auto&, std::size_t index) {
      if (index < end)
        throw WrongImageSize("a.png", {64, 48}, handheld().simulation.rig().cameras[0]);
    });
  };
  EXPECT_THAT(lines(handheld(), wrong_until(1000)), only("fault: resolution", "64x48"));
  EXPECT_THAT(lines(handheld(), wrong_until(1)), IsEmpty());
}

TEST(Check, MeasuresTheDepthScaleWithAnImu) {
  Rig rig = handheld().simulation.rig();
  rig.cameras.resize(1);
  rig.cameras[0].has_depth = true;
  Footage footage(small({.rest = 0}), rig);
  EXPECT_THAT(lines(footage), IsEmpty());
  const Plant halved = each_frame(
      [](auto& views, auto) { views[0].depth = cv::Mat1f(cv::Mat(views[0].depth / 2)); });
  EXPECT_THAT(lines(footage, halved), only("fault: depth-scale", "by the accelerometer"));
}

TEST(Check, WaitsOutAStillStart) {
  Footage footage(small({.duration = 40, .rig = "mono-imu", .rest = 30}));
  EXPECT_THAT(lines(footage, turned(20, Vec3::UnitX())), only("fault: camera-imu-rotation"));
  const Plant cut = [](auto& recording) { recording.stamps.resize(500); };
  EXPECT_THAT(lines(footage, cut), only("note: too-little-motion"));
}

TEST(Check, JudgesAWheeledRobotOnlyByWhatItsMotionShows) {
  Footage footage(small({.rig = "mono-imu", .motion = "wheeled", .gaze = 0}));
  EXPECT_THAT(lines(footage), only("note: too-little-motion"));
  EXPECT_THAT(lines(footage, turned(90, Vec3::UnitX())), only("fault: camera-imu-rotation"));
}

TEST(Check, RaisesNoAlarmOnOddButSoundRecordings) {
  for (const SimOptions& options :
       {SimOptions{.duration = 5, .rig = "fisheye-imu"}, SimOptions{.duration = 5, .rig = "rgbd"},
        SimOptions{.rig = "mono-imu", .frame_rate = 3},
        SimOptions{.seed = 15, .blank = "all", .projector = true},
        SimOptions{.duration = 5, .gaze = 90, .rest = 5, .moving_object = true},
        SimOptions{.duration = 0.06}}) {
    Footage footage(small(options));
    EXPECT_THAT(lines(footage), testing::Each(StartsWith("note"))) << options.rig;
  }
}

}  // namespace
}  // namespace sigmaslam::test
