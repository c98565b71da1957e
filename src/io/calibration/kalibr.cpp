// Kalibr's files, and those that borrow its fields: OpenVINS's and EuRoC's sensor.yaml.

#include <fmt/ranges.h>

#include "io/calibration/fields.h"
#include "io/calibration/formats.h"
#include "io/limits.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

/// `intrinsics` holds the projection's own parameters and then fx, fy, cx, cy.
struct Projection {
  std::string_view name;
  Lens lens;
  std::size_t parameters;
};
constexpr std::array<Projection, 4> kProjections{{{"pinhole", Lens::kRadialTangential, 0},
                                                  {"omni", Lens::kOmnidirectional, 1},
                                                  {"ds", Lens::kDoubleSphere, 2},
                                                  {"eucm", Lens::kExtendedUnified, 2}}};

Camera read_model(const YamlField& camera, std::string_view coefficients_key) {
  const YamlField model = camera["camera_model"];
  const auto* projection =
      std::ranges::find(kProjections, lower_case(model.text()), &Projection::name);
  if (projection == kProjections.end()) {
    throw model.error(fmt::format("is {}, not pinhole, omni, ds or eucm", excerpt(model.text())));
  }
  std::vector<double> values = camera["intrinsics"].numbers(projection->parameters + 4);
  const Pinhole pinhole = read_pinhole(camera["resolution"], std::span(values).last(4));
  values.resize(projection->parameters);

  Lens lens = projection->lens;
  if (projection->parameters < 2 && lower_case(camera["distortion_model"].text()) != "none") {
    const YamlField distortion = camera["distortion_model"];
    const std::string name = distortion.text();
    const Lens named = blame(distortion, [&] { return lens_named(name); });
    if (lens == Lens::kRadialTangential) {
      lens = named;
    } else if (named != Lens::kRadialTangential) {
      throw distortion.error("must be radtan or none for an omni camera");
    }
    const std::vector<double> coefficients = camera[coefficients_key].numbers();
    if (coefficients.size() < 4) throw camera[coefficients_key].error("needs at least 4 numbers");
    values.insert(values.end(), coefficients.begin(), coefficients.end());
  }
  return blame(camera, [&] { return make_camera(pinhole, lens, values); });
}

std::string topic_of(const YamlField& sensor) {
  return sensor.find("rostopic") ? sensor["rostopic"].text() : "";
}

std::optional<Pose> imu_from_camera(const YamlField& camera) {
  if (const auto field = camera.find("T_cam_imu")) return read_transform(*field).inverse();
  if (const auto field = camera.find("T_imu_cam")) return read_transform(*field);
  return std::nullopt;
}

/// The body is the IMU if any camera says where that is, else the first camera.
void read_camchain(const YamlField& root, Calibration& calibration) {
  for (std::size_t i = 0; i < limits::kCameras; ++i) {
    const std::string name = fmt::format("cam{}", i);
    const auto camera = root.find(name);
    if (!camera) break;
    std::optional<Pose> pose = imu_from_camera(*camera);
    if (pose && i == 0) calibration.body_from_imu = Pose();
    if (pose && !calibration.body_from_imu) throw root["cam0"].error("lacks the field T_cam_imu");
    if (!pose && i > 0) {
      if (calibration.body_from_imu && !camera->find("T_cn_cnm1")) {
        throw camera->error("lacks the field T_cam_imu");
      }
      pose = *calibration.cameras.back().body_from_camera *
             read_transform((*camera)["T_cn_cnm1"]).inverse();
    }
    calibration.cameras.push_back(
        {name, read_model(*camera, "distortion_coeffs"), pose.value_or(Pose()), topic_of(*camera)});

    // Kalibr: t_imu = t_cam + shift. The cameras fire together, so the first speaks for all.
    if (const auto shift = camera->find("timeshift_cam_imu"); shift && !calibration.time_offset) {
      calibration.time_offset = read_time_offset(*shift, 1);
    }
  }
  if (calibration.body_from_imu && !calibration.time_offset) calibration.time_offset = 0;
}

std::string format_transform(std::string_view key, const Pose& pose) {
  std::string text = fmt::format("  {}:\n", key);
  const Eigen::Matrix4d matrix = pose.matrix();
  for (int row = 0; row < 4; ++row) {
    text += fmt::format("  - [{:.12f}, {:.12f}, {:.12f}, {:.12f}]\n", matrix(row, 0),
                        matrix(row, 1), matrix(row, 2), matrix(row, 3));
  }
  return text;
}

std::string format_model(const Camera& camera) {
  const bool equidistant = camera.lens() == Lens::kEquidistant;
  const Projection& projection =
      equidistant ? kProjections[0]
                  : *std::ranges::find(kProjections, camera.lens(), &Projection::lens);
  const auto coefficients = camera.coefficients();
  std::vector<double> intrinsics(coefficients.begin(),
                                 coefficients.begin() + projection.parameters);
  const Pinhole& pinhole = camera.intrinsics();
  intrinsics.insert(intrinsics.end(), {pinhole.fx, pinhole.fy, pinhole.cx, pinhole.cy});
  std::vector<double> distortion(coefficients.begin() + projection.parameters, coefficients.end());
  while (distortion.size() > 4 && distortion.back() == 0) distortion.pop_back();
  // Fixed notation: to Kalibr's YAML 1.1 reader, 1e-05 is a string.
  return fmt::format(
      "  camera_model: {}\n  distortion_coeffs: [{:.15f}]\n  distortion_model: {}\n"
      "  intrinsics: [{:.12f}]\n  resolution: [{}, {}]\n",
      projection.name, fmt::join(distortion, ", "),
      distortion.empty() ? "none"
      : equidistant      ? "equidistant"
                         : "radtan",
      fmt::join(intrinsics, ", "), pinhole.width, pinhole.height);
}

}  // namespace

Calibration read_kalibr(const YamlField& root) {
  Calibration calibration;
  read_camchain(root, calibration);
  if (!calibration.cameras.empty() && !root.find("imu0")) return calibration;

  const YamlField imu = root.find("imu0").value_or(root);
  calibration.imu_noise = {.gyro = read_noise(imu["gyroscope_noise_density"]),
                           .accel = read_noise(imu["accelerometer_noise_density"]),
                           .gyro_walk = read_noise(imu["gyroscope_random_walk"]),
                           .accel_walk = read_noise(imu["accelerometer_random_walk"])};
  calibration.imu_topic = topic_of(imu);
  if (root.find("sensor_type")) calibration.body_from_imu = read_transform(root["T_BS"]);
  return calibration;
}

CalibratedCamera read_euroc_camera(const YamlField& root) {
  return {.model = read_model(root, "distortion_coefficients"),
          .body_from_camera = read_transform(root["T_BS"]),
          .topic = topic_of(root)};
}

std::string format_kalibr_camchain(const Rig& rig) {
  std::string text;
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    const Pose camera_from_body = rig.cameras[i].body_from_camera.inverse();
    text += fmt::format("cam{}:\n", i);
    if (rig.imu) text += format_transform("T_cam_imu", camera_from_body * rig.imu->body_from_imu);
    if (i > 0) {
      text += format_transform("T_cn_cnm1", camera_from_body * rig.cameras[i - 1].body_from_camera);
    }
    text += format_model(rig.cameras[i].model);
    // A bag's cameras are named by their topics.
    if (rig.cameras[i].name.starts_with('/'))
      text += fmt::format("  rostopic: {:?}\n", rig.cameras[i].name);
    if (rig.imu) text += fmt::format("  timeshift_cam_imu: {}\n", format_seconds(rig.time_offset));
  }
  return text;
}

std::string format_kalibr_imu(const RigImu& imu) {
  return fmt::format(
      "imu0:\n{}  accelerometer_noise_density: {:.9e}\n  accelerometer_random_walk: {:.9e}\n"
      "  gyroscope_noise_density: {:.9e}\n  gyroscope_random_walk: {:.9e}\n"
      "  model: calibrated\n  time_offset: 0.0\n",
      format_transform("T_i_b", Pose()), imu.noise.accel, imu.noise.accel_walk, imu.noise.gyro,
      imu.noise.gyro_walk);
}

}  // namespace sigmaslam
