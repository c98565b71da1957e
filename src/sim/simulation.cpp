#include "sim/simulation.h"

#include <algorithm>

#include "sim/detector.h"
#include "sim/rigs.h"
#include "sim/streams.h"

namespace sigmaslam {
namespace {

using sim::Stream;

constexpr Stamp kStart = 1'700'000'000 * kSecond;  // the first picture, on the IMU's clock
constexpr double kImuMargin = 0.1;                 // s
constexpr double kGyroBias = 0.005;                // rad / s, at power-on
constexpr double kAccelBias = 0.05;                // m / s^2
constexpr double kSwingFrequency = 1;              // rad / s
constexpr double kExposureFrequency = 0.9;

/// Holds the rig so that its first camera looks forward, upright.
Pose mount(const Rig& rig) {
  const Pose& body_from_camera = rig.cameras[0].body_from_camera;
  const Rotation turn = sim::forward_from_camera() * body_from_camera.so3().inverse();
  const Vec3 origin = (rig.imu ? rig.imu->body_from_imu : body_from_camera).translation();
  return {turn, -(turn * origin)};
}

}  // namespace

Simulation::Simulation(const SimOptions& options, const std::optional<Rig>& rig)
    : options_(options),
      rig_(rig ? *rig : sim::built_in_rig(options)),
      stated_rig_(sim::miscalibrate(rig_, options)),
      scene_(sim::build_rooms(options)),
      tracer_(scene_, options.seed),
      motion_(options, scene_.room_pitch),
      platform_from_body_(mount(rig_)) {
  stated_rig_.time_offset = 0;  // an EuRoC folder has no place for one
  rig_.time_offset = from_seconds(options.calibration_delay);
  for (const RigCamera& camera : rig_.cameras) {
    imagers_.emplace_back(camera, options.colour && imagers_.empty(), options);
  }
  Random drops = random_for(options.seed, Stream::kDrops);
  for (int i = 0; i / options.frame_rate < options.duration; ++i) {
    if (i > 0 && drops.chance(options.dropped_frames)) continue;
    frame_stamps_.push_back(kStart + from_seconds(i / options.frame_rate) - rig_.time_offset);
  }
  // Wide enough whether or not a reader knows the time offset.
  const double margin = kImuMargin + std::abs(to_seconds(rig_.time_offset));
  for (auto i = static_cast<int>(-margin * options.imu_rate);
       i / options.imu_rate <= options.duration + margin; ++i) {
    ticks_.push_back(kStart + from_seconds(i / options.imu_rate));
  }
  biases_.assign(ticks_.size(), Vec6::Zero());
  if (rig_.imu) simulate_imu();
}

void Simulation::simulate_imu() {
  Random random = random_for(options_.seed, Stream::kImu);
  const auto draw = [&](double gyro, double accel) {
    Vec6 vector;
    vector.head<3>() = sim::normal_vector(random, options_.imu_noise * gyro);
    vector.tail<3>() = sim::normal_vector(random, options_.imu_noise * accel);
    return vector;
  };
  const ImuNoise& noise = rig_.imu->noise;
  const Rotation platform_from_imu = platform_from_body_.so3() * rig_.imu->body_from_imu.so3();
  const double root_rate = std::sqrt(options_.imu_rate);
  Vec6 bias = draw(kGyroBias, kAccelBias);
  for (std::size_t i = 0; i < ticks_.size(); ++i) {
    biases_[i] = bias;
    const Vec6 error = bias + root_rate * draw(noise.gyro, noise.accel);
    bias += draw(noise.gyro_walk, noise.accel_walk) / root_rate;
    const double time = to_seconds(ticks_[i] - kStart);
    if (options_.imu_gap.contains(time)) continue;
    const sim::Kinematics platform = motion_.at(time);
    const Rotation imu_from_world = (platform.world_from_frame.so3() * platform_from_imu).inverse();
    const Vec3 force = platform.acceleration + Vec3(0, 0, kGravity);
    imu_samples_.push_back({.stamp = ticks_[i],
                            .gyro = imu_from_world * platform.angular_velocity + error.head<3>(),
                            .accel = imu_from_world * force + error.tail<3>()});
  }
}

TrueState Simulation::state_at(Stamp stamp) const {
  const sim::Kinematics platform = motion_.at(to_seconds(stamp - kStart));
  const Pose world_from_body = platform.world_from_frame * platform_from_body_;
  const auto tick = std::min(std::ranges::lower_bound(ticks_, stamp), ticks_.end() - 1);
  const Vec6& bias = biases_[tick - ticks_.begin()];
  return {.world_from_body = world_from_body,
          .velocity = platform.velocity_of(world_from_body.translation()),
          .gyro_bias = bias.head<3>(),
          .accel_bias = bias.tail<3>()};
}

Trajectory Simulation::trajectory() const {
  std::vector<Stamp> stamps = ticks_;
  for (const Stamp stamp : frame_stamps_) stamps.push_back(stamp + rig_.time_offset);
  std::ranges::sort(stamps);
  stamps.erase(std::unique(stamps.begin(), stamps.end()), stamps.end());
  Trajectory poses;
  for (const Stamp stamp : stamps) poses.push_back({stamp, state_at(stamp).world_from_body});
  return poses;
}

sim::Shot Simulation::shot(const RigCamera& camera, double time) const {
  const sim::Kinematics platform = motion_.at(time);
  const Pose world_from_body = platform.world_from_frame * platform_from_body_;
  const Pose world_from_camera = world_from_body * camera.body_from_camera;
  const auto while_open = [&](const Vec3& rate) -> Eigen::Vector3f {
    return (world_from_camera.so3().inverse() * rate * options_.exposure_time).cast<float>();
  };
  double gain = 1 + options_.exposure_drift * std::sin(kExposureFrequency * time);
  if (options_.exposure_step.contains(time)) gain *= options_.exposure_step_gain;
  if (options_.blackout.contains(time)) gain = 0;
  sim::Shot shot{.viewpoint = {.world_from_camera = world_from_camera,
                               .swing = static_cast<float>(std::sin(kSwingFrequency * time))},
                 .shift = while_open(platform.velocity_of(world_from_camera.translation())),
                 .turn = while_open(platform.angular_velocity),
                 .gain = static_cast<float>(gain)};
  if (options_.projector) {
    shot.viewpoint.world_from_projector =
        world_from_body * rig_.cameras[0].body_from_camera * Pose::transX(0.03);
  }
  return shot;
}

SimulatedFrame Simulation::render(std::size_t index) const {
  const Stamp stamp = frame_stamps_.at(index);
  const double time = to_seconds(stamp + rig_.time_offset - kStart);
  SimulatedFrame result{.frame = {.stamp = stamp, .detections = std::vector<Detection>()}};
  for (std::size_t i = 0; i < imagers_.size(); ++i) {
    const sim::Picture picture =
        imagers_[i].take(tracer_, shot(rig_.cameras[i], time),
                         random_for(options_.seed, Stream::kPixels, index * imagers_.size() + i));
    if (i == 0 && !options_.blackout.contains(time)) {
      result.frame.detections = sim::detect(scene_, picture.faces, options_.detection_noise,
                                            random_for(options_.seed, Stream::kDetections, index));
    }
    result.frame.views.push_back(picture.view);
    result.true_depth.push_back(picture.true_depth);
  }
  return result;
}

}  // namespace sigmaslam
