#include "sim/sensor_files.h"

#include <fmt/ranges.h>

namespace sigmaslam::sim {
namespace {

std::string columns(const Vec3& vector) {
  return fmt::format(",{:.9f},{:.9f},{:.9f}", vector.x(), vector.y(), vector.z());
}

std::string sensor_heading(std::string_view type, const Pose& body_from_sensor, double rate) {
  const Mat<4, 4> transposed = body_from_sensor.matrix().transpose();
  return fmt::format(
      "sensor_type: {}\nT_BS:\n  cols: 4\n  rows: 4\n  data: [{:.12f}]\nrate_hz: {}\n", type,
      fmt::join(std::span(transposed.data(), 16), ", "), rate);
}

/// Kalibr's name for a lens, and how many of its coefficients come before the focal lengths.
std::pair<std::string_view, std::size_t> projection_of(Lens lens) {
  if (lens == Lens::kOmnidirectional) return {"omni", 1};
  if (lens == Lens::kDoubleSphere) return {"ds", 2};
  if (lens == Lens::kExtendedUnified) return {"eucm", 2};
  return {"pinhole", 0};
}

}  // namespace

std::string camera_yaml(const RigCamera& camera, double rate) {
  const Pinhole& pinhole = camera.model.intrinsics();
  const auto [projection, leading] = projection_of(camera.model.lens());
  const std::span<const double> all = camera.model.coefficients();
  std::vector<double> intrinsics{pinhole.fx, pinhole.fy, pinhole.cx, pinhole.cy};
  intrinsics.insert(intrinsics.begin(), all.begin(), all.begin() + leading);
  std::span<const double> distortion = all.subspan(leading);
  while (distortion.size() > 4 && distortion.back() == 0)
    distortion = distortion.first(distortion.size() - 1);
  const bool fisheye = camera.model.lens() == Lens::kEquidistant;
  return sensor_heading("camera", camera.body_from_camera, rate) +
         fmt::format(
             "resolution: [{}, {}]\ncamera_model: {}\nintrinsics: [{:.9f}]\n"
             "distortion_model: {}\ndistortion_coefficients: [{:.12f}]\n",
             pinhole.width, pinhole.height, projection, fmt::join(intrinsics, ", "),
             distortion.empty() ? "none" : (fisheye ? "equidistant" : "radial-tangential"),
             fmt::join(distortion, ", "));
}

std::string imu_yaml(const RigImu& imu, double rate) {
  return sensor_heading("imu", imu.body_from_imu, rate) +
         fmt::format(
             "gyroscope_noise_density: {:e}\ngyroscope_random_walk: {:e}\n"
             "accelerometer_noise_density: {:e}\naccelerometer_random_walk: {:e}\n",
             imu.noise.gyro, imu.noise.gyro_walk, imu.noise.accel, imu.noise.accel_walk);
}

std::string imu_csv(const std::vector<ImuSample>& samples) {
  std::string text =
      "#timestamp [ns],w_x [rad s^-1],w_y [rad s^-1],w_z [rad s^-1],"
      "a_x [m s^-2],a_y [m s^-2],a_z [m s^-2]\n";
  for (const ImuSample& sample : samples) {
    text += fmt::format("{}{}{}\n", sample.stamp, columns(sample.gyro), columns(sample.accel));
  }
  return text;
}

std::string states_csv(const Simulation& simulation) {
  std::string text =
      "#timestamp "
      "[ns],p_x,p_y,p_z,q_w,q_x,q_y,q_z,v_x,v_y,v_z,b_w_x,b_w_y,b_w_z,b_a_x,b_a_y,b_a_z\n";
  for (const auto& [stamp, pose] : simulation.trajectory()) {
    const TrueState state = simulation.state_at(stamp);
    text +=
        fmt::format("{}{},{:.9f}{}{}{}{}\n", stamp, columns(pose.translation()),
                    pose.unit_quaternion().w(), columns(pose.unit_quaternion().vec()),
                    columns(state.velocity), columns(state.gyro_bias), columns(state.accel_bias));
  }
  return text;
}

std::string camera_info_yaml(const Pinhole& camera) {
  const auto matrix = [](std::string_view name, int rows, const std::vector<double>& values) {
    return fmt::format("{}:\n  rows: {}\n  cols: {}\n  data: [{}]\n", name, rows,
                       values.size() / rows, fmt::join(values, ", "));
  };
  const auto [width, height, fx, fy, cx, cy] = camera;
  return fmt::format("image_width: {}\nimage_height: {}\ncamera_name: camera\n", width, height) +
         matrix("camera_matrix", 3, {fx, 0, cx, 0, fy, cy, 0, 0, 1}) +
         "distortion_model: plumb_bob\n" + matrix("distortion_coefficients", 1, {0, 0, 0, 0, 0}) +
         matrix("rectification_matrix", 3, {1, 0, 0, 0, 1, 0, 0, 0, 1}) +
         matrix("projection_matrix", 3, {fx, 0, cx, 0, 0, fy, cy, 0, 0, 0, 1, 0});
}

}  // namespace sigmaslam::sim
