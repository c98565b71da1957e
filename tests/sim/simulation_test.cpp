#include "sim/simulation.h"

#include <gtest/gtest.h>
#include <tbb/task_arena.h>

#include <numbers>
#include <opencv2/imgproc.hpp>
#include <set>

#include "sim/rigs.h"

namespace sigmaslam {
namespace {

/// Small pictures that differ only by what they show.
SimOptions flawless() {
  return {.width = 200,
          .colour = false,
          .rest = 0,
          .imu_noise = 0,
          .image_noise = 0,
          .exposure_time = 0,
          .exposure_drift = 0,
          .vignetting = 0,
          .detection_noise = 0};
}

Pose world_from_camera(const Simulation& simulation, int frame, int camera) {
  const Rig& rig = simulation.rig();
  return simulation.state_at(simulation.frame_stamps()[frame] + rig.time_offset).world_from_body *
         rig.cameras[camera].body_from_camera;
}

double mean_difference(const cv::Mat& a, const cv::Mat& b) {
  return cv::norm(a, b, cv::NORM_L1) / static_cast<double>(a.total());
}

double sharpness(const cv::Mat& image) {
  return mean_difference(image.colRange(1, image.cols), image.colRange(0, image.cols - 1));
}

/// The mean difference of grey between camera 0 in frame 0 and where the truth says that another
/// picture shows the same points, less `shift` pixels.
double warp_error(const Simulation& simulation, int frame, int camera, const Vec2& shift) {
  const SimulatedFrame first = simulation.render(0);
  const SimulatedFrame second = simulation.render(frame);
  const Pose second_from_first =
      world_from_camera(simulation, frame, camera).inverse() * world_from_camera(simulation, 0, 0);
  const Camera& model = simulation.rig().cameras[camera].model;
  cv::Mat2f map(model.height(), model.width(), cv::Vec2f());
  cv::Mat1b seen(map.size(), 0);
  for (int y = 0; y < map.rows; ++y) {
    for (int x = 0; x < map.cols; ++x) {
      const Vec3 ray = *simulation.rig().cameras[0].model.unproject(Vec2(x, y));
      const auto pixel =
          model.project(second_from_first * (ray / ray.z() * first.true_depth[0](y, x)));
      if (!pixel || !model.contains(*pixel, 2)) continue;
      map(y, x) = cv::Vec2d(pixel->x() - shift.x(), pixel->y() - shift.y());
      seen(y, x) = 1;
    }
  }
  cv::Mat warped;
  cv::remap(second.frame.views[camera].grey, warped, map, {}, cv::INTER_CUBIC);
  return cv::norm(warped, first.frame.views[0].grey, cv::NORM_L1, seen) / cv::countNonZero(seen);
}

TEST(Simulation, PicturesAgreeWithTrueDepthAndPosesToATenthOfAPixel) {
  for (const auto& [rig, camera] : {std::pair("stereo-imu", 1), {"fisheye-imu", 1}, {"rgbd", 0}}) {
    SimOptions options = flawless();
    options.rig = rig;
    options.calibration_delay = 0.02;
    const Simulation simulation(options);
    const double error = warp_error(simulation, 2, camera, Vec2::Zero());
    EXPECT_LT(error, 3.5) << rig;
    for (const Vec2& shift : {Vec2(0.2, 0), Vec2(-0.2, 0), Vec2(0, 0.2), Vec2(0, -0.2)}) {
      EXPECT_LT(error, warp_error(simulation, 2, camera, shift)) << rig;
    }
  }
}

TEST(Simulation, APerfectImuIntegratesToTheTruth) {
  SimOptions options = flawless();
  options.duration = 25;
  options.imu_rate = 1000;
  options.rest = 1;
  options.parked = {.start = 5, .length = 1};
  options.rooms = 2;
  Rig rig = sim::built_in_rig(options);
  const Pose body_from_imu(Rotation::exp({1, -0.5, 2}), Vec3(0.3, -0.2, 0.1));
  rig.imu->body_from_imu = body_from_imu;
  const Simulation simulation(options, rig);

  const std::vector<ImuSample>& samples = simulation.imu_samples();
  Pose pose = simulation.state_at(samples[0].stamp).world_from_body * body_from_imu;
  Vec3 velocity = Vec3::Zero();
  const double dt = 1 / options.imu_rate;
  for (std::size_t i = 1; i < samples.size(); ++i) {
    const Vec3 before = pose.so3() * samples[i - 1].accel;
    pose.so3() *= Rotation::exp((samples[i - 1].gyro + samples[i].gyro) * dt / 2);
    const Vec3 change = ((before + pose.so3() * samples[i].accel) / 2 - Vec3(0, 0, kGravity)) * dt;
    pose.translation() += (velocity + change / 2) * dt;
    velocity += change;
  }
  const Stamp end = samples.back().stamp;
  const TrueState truth = simulation.state_at(end);
  EXPECT_GT(pose.translation().x(), 5);  // in the second room
  EXPECT_LT(difference(pose, truth.world_from_body * body_from_imu).norm(), 0.005);
  const Vec6 step = difference(simulation.state_at(end + kMillisecond).world_from_body,
                               simulation.state_at(end - kMillisecond).world_from_body);
  EXPECT_LT((step.head<3>() / 0.002 - truth.velocity).norm(), 1e-4);
  EXPECT_EQ(simulation.state_at(simulation.frame_stamps()[110]).velocity.norm(), 0);
}

TEST(Simulation, ImuNoiseAndBiasWalkHaveTheStatedDensities) {
  const Simulation simulation({.duration = 20, .width = 32, .rest = 100});
  const ImuNoise& stated = simulation.rig().imu->noise;
  const std::vector<ImuSample>& samples = simulation.imu_samples();
  Eigen::Array4d squares = Eigen::Array4d::Zero();
  for (std::size_t i = 1; i < samples.size(); ++i) {
    const TrueState before = simulation.state_at(samples[i - 1].stamp);
    const TrueState now = simulation.state_at(samples[i].stamp);
    const Vec3 gravity = now.world_from_body.so3().inverse() * Vec3(0, 0, kGravity);
    squares += Eigen::Array4d((samples[i].gyro - now.gyro_bias).squaredNorm() / 200,
                              (samples[i].accel - now.accel_bias - gravity).squaredNorm() / 200,
                              (now.gyro_bias - before.gyro_bias).squaredNorm() * 200,
                              (now.accel_bias - before.accel_bias).squaredNorm() * 200);
  }
  const Eigen::Array4d ratios =
      (squares / (3.0 * static_cast<double>(samples.size()))).sqrt() /
      Eigen::Array4d(stated.gyro, stated.accel, stated.gyro_walk, stated.accel_walk);
  EXPECT_LT((ratios - 1).abs().maxCoeff(), 0.03) << ratios;
}

TEST(Simulation, ThePathKeepsClearOfEverything) {
  for (int seed = 0; seed < 24; ++seed) {
    const SimOptions options{.seed = seed,
                             .motion = seed % 2 == 0 ? "handheld" : "wheeled",
                             .rooms = 1 + seed / 2 % 2,
                             .moving_object = true};
    const sim::Scene scene = sim::build_rooms(options);
    const sim::Motion motion(options, scene.room_pitch);
    std::vector<Eigen::Vector3f> path(400);
    for (int i = 0; i < 400; ++i) {
      path[i] = motion.at(0.1 * i).world_from_frame.translation().cast<float>();
    }
    float clearance = 1;
    for (const sim::Face& face : scene.faces) {
      // In the face's own axes, its box is tight.
      Eigen::Matrix3f axes;
      axes << face.tangents, face.normal.transpose();
      const Eigen::Vector3f swing(face.moves ? sim::kSwing : 0, 0, 0);
      Eigen::AlignedBox3f box;
      for (const Eigen::Vector3f& corner : face.corners) {
        box.extend(axes * (corner + swing)).extend(axes * (corner - swing));
      }
      for (const auto& point : path)
        clearance = std::min(clearance, box.exteriorDistance(axes * point));
    }
    EXPECT_GT(clearance, 0.3) << "seed " << seed;
  }
}

TEST(Simulation, AWheeledRobotKeepsItsSpeedAndHeight) {
  const sim::Motion motion({.motion = "wheeled", .speed = 0.7, .rest = 0}, 8);
  for (int second = 0; second < 30; ++second) {
    EXPECT_NEAR(motion.at(second).velocity.norm(), 0.7, 1e-12);
    EXPECT_EQ(motion.at(second).velocity.z(), 0);
  }
}

TEST(Simulation, IsTheSameOnAnyNumberOfThreads) {
  const auto render = [](int threads, int seed) {
    return tbb::task_arena(threads).execute(
        [&] { return Simulation({.seed = seed, .rig = "rgbd", .width = 160}).render(60).frame; });
  };
  const View one = render(1, 1).views[0];
  const View many = render(tbb::task_arena::automatic, 1).views[0];
  EXPECT_EQ(mean_difference(one.colour, many.colour), 0);
  EXPECT_EQ(mean_difference(one.depth, many.depth), 0);
  EXPECT_GT(mean_difference(one.grey, render(1, 2).views[0].grey), 10);
}

TEST(Simulation, ABoxLiesWithinTheProjectionOfItsTrueObject) {
  SimOptions options = flawless();
  options.rig = "rgbd";
  const Simulation simulation(options);
  const Pinhole& camera = simulation.rig().cameras[0].model.intrinsics();
  std::set<std::string> classes;
  for (int frame = 0; frame < 240; frame += 10) {
    const Pose camera_from_world = world_from_camera(simulation, frame, 0).inverse();
    const SimulatedFrame rendered = simulation.render(frame);
    for (const Detection& box : *rendered.frame.detections) {
      classes.insert(box.class_name);
      EXPECT_TRUE(std::ranges::any_of(
          simulation.objects(),
          [&](const TrueObject& object) {
            const Pose pose = camera_from_world * Pose(Rotation::rotZ(object.yaw), object.position);
            Eigen::AlignedBox2d outline;
            for (int i = 0; i < 8; ++i) {
              const Vec3 side = Vec3(i & 1, i >> 1 & 1, i >> 2).array() - 0.5;
              outline.extend(camera.project(pose * Vec3(side.cwiseProduct(object.size))));
            }
            return object.class_name == box.class_name &&
                   outline.contains(
                       Eigen::AlignedBox2d(Vec2(box.x1, box.y1), Vec2(box.x2, box.y2)));
          }))
          << box.class_name << " in frame " << frame;
    }
  }
  EXPECT_GE(classes.size(), 7);
}

TEST(Simulation, EachFlawAndScenarioShowsInThePicture) {
  const auto picture = [](const auto& change) {
    SimOptions options = flawless();
    options.rig = "mono-imu";
    change(options);
    return Simulation(options).render(0).frame.views[0].grey;
  };
  const cv::Mat plain = picture([](SimOptions&) {});
  EXPECT_NEAR(
      cv::norm(plain, picture([](SimOptions& o) { o.image_noise = 5; })) / std::sqrt(plain.total()),
      5, 0.6);
  EXPECT_GT(sharpness(picture([](SimOptions& o) { o.projector = true; })), 1.2 * sharpness(plain));
  EXPECT_GT(mean_difference(plain, picture([](SimOptions& o) { o.moving_object = true; })), 5);
  EXPECT_EQ(cv::countNonZero(picture([](SimOptions& o) { o.blackout = {0, 1}; })), 0);
  const cv::Mat dark = picture([](SimOptions& o) {
    o.exposure_step = {0, 1};
    o.exposure_step_gain = 0.5;
  });
  EXPECT_NEAR(cv::mean(dark)[0] / cv::mean(plain)[0], 0.5, 0.01);
}

TEST(Simulation, BlurIsTheMeanOfSharpPicturesOverTheExposure) {
  SimOptions options = flawless();
  options.rig = "mono-imu";
  options.frame_rate = 200;
  const Simulation sharp(options);
  options.exposure_time = 11 / options.frame_rate;
  const cv::Mat1f blurred = Simulation(options).render(5).frame.views[0].grey;
  cv::Mat1f mean(blurred.size(), 0.0F);
  for (int frame = 0; frame < 11; ++frame) {
    mean += cv::Mat1f(sharp.render(frame).frame.views[0].grey) / 11;
  }
  const cv::Mat1f middle = sharp.render(5).frame.views[0].grey;
  EXPECT_LT(mean_difference(blurred, mean), 0.4 * mean_difference(middle, mean));
}

TEST(Simulation, ABlankHalfBlindsTheForwardPairOnly) {
  SimOptions options = flawless();
  options.rig = "fisheye-imu";
  options.blank = "half";
  options.gaze = -90;
  const Simulation simulation(options);
  int facing = 0;
  for (int frame = 0; frame < 240; ++frame) {
    const auto x = [&](int i) { return world_from_camera(simulation, i, 0).translation().x(); };
    if (x(frame) > x(facing)) facing = frame;
  }
  const std::vector<View> views = simulation.render(facing).frame.views;
  EXPECT_LT(sharpness(views[0].grey), 0.5);  // the corners of the room remain
  EXPECT_GT(sharpness(views[3].grey) + sharpness(views[4].grey), 2);
}

TEST(Simulation, TwoRoomsLookTheSame) {
  SimOptions options = flawless();
  options.rooms = 2;
  options.motion = "wheeled";
  options.duration = 30;
  // Fast enough to be at the same spot of the second room 20 s later.
  options.speed =
      (2 * std::numbers::pi * sim::kPathRadius + sim::build_rooms(options).room_pitch) / 20;
  const Simulation simulation(options);
  const auto grey = [&](int frame) { return simulation.render(frame).frame.views[0].grey; };
  EXPECT_GT(difference(world_from_camera(simulation, 30, 0), world_from_camera(simulation, 430, 0))
                .norm(),
            7);
  EXPECT_LT(mean_difference(grey(30), grey(430)), 0.1);
}

TEST(Simulation, DropsAndCalibrationErrorsAreAsAskedFor) {
  const Simulation simulation({.duration = 50,
                               .width = 32,
                               .imu_gap = {.start = 2, .length = 0.5},
                               .dropped_frames = 0.2,
                               .calibration_shift = 0.02,
                               .calibration_turn = 2,
                               .calibration_delay = 0.02});
  EXPECT_NEAR(simulation.frame_stamps().size(), 800, 40);
  Stamp gap = 0;
  for (std::size_t i = 1; i < simulation.imu_samples().size(); ++i) {
    gap = std::max(gap, simulation.imu_samples()[i].stamp - simulation.imu_samples()[i - 1].stamp);
  }
  EXPECT_EQ(gap, 505 * kMillisecond);

  const auto& stated = simulation.stated_rig().cameras;
  const auto& truth = simulation.rig().cameras;
  const Vec6 error = difference(stated[0].body_from_camera, truth[0].body_from_camera);
  EXPECT_NEAR(error.head<3>().norm(), 0.02, 1e-9);
  EXPECT_NEAR(error.tail<3>().norm(), std::numbers::pi / 90, 1e-9);
  EXPECT_LT(difference(stated[0].body_from_camera.inverse() * stated[1].body_from_camera,
                       truth[0].body_from_camera.inverse() * truth[1].body_from_camera)
                .norm(),
            1e-9);
  EXPECT_EQ(simulation.rig().time_offset - simulation.stated_rig().time_offset, 20 * kMillisecond);
}

}  // namespace
}  // namespace sigmaslam
