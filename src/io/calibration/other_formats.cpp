#include <algorithm>

#include "io/calibration/fields.h"
#include "io/calibration/formats.h"
#include "io/limits.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

std::vector<YamlField> camera_list(const YamlField& field) {
  std::vector<YamlField> cameras = field.items();
  if (cameras.empty() || cameras.size() > limits::kCameras) {
    throw field.error(fmt::format("must list 1 to {} cameras", limits::kCameras));
  }
  return cameras;
}

Camera read_okvis_model(const YamlField& camera) {
  const std::vector<double> focal = camera["focal_length"].numbers(2);
  const std::vector<double> centre = camera["principal_point"].numbers(2);
  const Pinhole pinhole =
      read_pinhole(camera["image_dimension"], std::array{focal[0], focal[1], centre[0], centre[1]});
  const std::string lens = camera["distortion_type"].text();
  const std::vector<double> coefficients = camera["distortion_coefficients"].numbers();
  return blame(camera, [&] { return make_camera(pinhole, lens_named(lens), coefficients); });
}

Camera read_basalt_model(const YamlField& camera, const YamlField& resolution) {
  struct Model {
    std::string_view name;
    Lens lens;
    std::string_view coefficients;
  };
  constexpr std::array<Model, 6> kModels{
      {{"pinhole", Lens::kRadialTangential, ""},
       {"pinhole-radtan8", Lens::kRadialTangential, "k1,k2,p1,p2,k3,k4,k5,k6"},
       {"kb4", Lens::kEquidistant, "k1,k2,k3,k4"},
       {"ds", Lens::kDoubleSphere, "xi,alpha"},
       {"eucm", Lens::kExtendedUnified, "alpha,beta"},
       {"ucm", Lens::kExtendedUnified, "alpha"}}};
  const YamlField type = camera["camera_type"];
  const auto* model = std::ranges::find(kModels, type.text(), &Model::name);
  if (model == kModels.end()) {
    throw type.error(fmt::format("is {}, not pinhole, pinhole-radtan8, kb4, ds, eucm or ucm",
                                 excerpt(type.text())));
  }
  const auto read = [intrinsics = camera["intrinsics"]](std::string_view keys) {
    std::vector<double> values;
    for (const std::string& key : split_list(keys)) values.push_back(intrinsics[key].number());
    return values;
  };
  std::vector<double> coefficients = read(model->coefficients);
  if (model->name == "ucm") coefficients.push_back(1);  // beta
  const Pinhole pinhole = read_pinhole(resolution, read("fx,fy,cx,cy"));
  return blame(camera, [&] { return make_camera(pinhole, model->lens, coefficients); });
}

Pose read_basalt_pose(const YamlField& pose) {
  const auto get = [&](std::string_view key) { return pose[key].number(); };
  const Eigen::Quaterniond rotation{get("qw"), get("qx"), get("qy"), get("qz")};
  const Vec3 position{get("px"), get("py"), get("pz")};
  return blame(pose, [&] { return Pose(checked_rotation(rotation), checked_position(position)); });
}

/// Basalt has a density for each axis; the worst stands for all.
double read_basalt_noise(const YamlField& field) {
  double worst = 0;
  for (const YamlField& axis : field.is_list() ? field.items() : std::vector{field}) {
    worst = std::max(worst, read_noise(axis));
  }
  return worst;
}

}  // namespace

Calibration read_okvis(const YamlField& root) {
  Calibration calibration;
  const YamlField imu = root["imu_parameters"];
  const Pose body_from_imu = imu.find("T_BS") ? read_transform(imu["T_BS"]) : Pose();
  if (!imu.find("use") || lower_case(imu["use"].text()) != "false") {
    calibration.body_from_imu = body_from_imu;
    calibration.imu_noise = {.gyro = read_noise(imu["sigma_g_c"]),
                             .accel = read_noise(imu["sigma_a_c"]),
                             .gyro_walk = read_noise(imu["sigma_gw_c"]),
                             .accel_walk = read_noise(imu["sigma_aw_c"])};
  }
  const std::vector<YamlField> cameras = camera_list(root["cameras"]);
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    const YamlField& camera = cameras[i];
    if (camera.find("slam_use") && camera["slam_use"].text() == "none") continue;
    calibration.cameras.push_back({fmt::format("cam{}", i), read_okvis_model(camera),
                                   body_from_imu * read_transform(camera["T_SC"])});
  }
  // OKVIS2: the true time is the stamp minus the delay.
  const auto parameters = root.find("camera_parameters");
  const auto delay = parameters ? parameters->find("image_delay") : std::nullopt;
  calibration.time_offset = delay ? -read_time_offset(*delay, 1) : 0;
  return calibration;
}

Calibration read_basalt(const YamlField& root) {
  const YamlField rig = root["value0"];
  const std::vector<YamlField> cameras = camera_list(rig["intrinsics"]);
  const std::vector<YamlField> poses = rig["T_imu_cam"].items();
  const std::vector<YamlField> resolutions = rig["resolution"].items();
  if (poses.size() != cameras.size() || resolutions.size() != cameras.size()) {
    throw rig.error("must have as many entries in T_imu_cam and resolution as in intrinsics");
  }
  Calibration calibration{.body_from_imu = Pose()};
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    calibration.cameras.push_back({fmt::format("cam{}", i),
                                   read_basalt_model(cameras[i], resolutions[i]),
                                   read_basalt_pose(poses[i])});
  }
  calibration.imu_noise = {.gyro = read_basalt_noise(rig["gyro_noise_std"]),
                           .accel = read_basalt_noise(rig["accel_noise_std"]),
                           .gyro_walk = read_basalt_noise(rig["gyro_bias_std"]),
                           .accel_walk = read_basalt_noise(rig["accel_bias_std"])};
  // Basalt: the true time is the stamp plus the offset.
  const auto offset = rig.find("cam_time_offset_ns");
  calibration.time_offset = offset ? read_time_offset(*offset, 1e-9) : 0;
  return calibration;
}

CameraInfo read_camera_info(const YamlField& root) {
  // A saved file's name for a field, then ROS 1's and ROS 2's in the message.
  const auto find = [&](std::string_view saved, std::string_view message) {
    if (auto field = root.find(saved)) return field;
    if (auto field = root.find(message)) return field;
    return root.find(lower_case(message));
  };
  const auto need = [&](std::string_view saved, std::string_view message) {
    return find(saved, message) ? *find(saved, message) : root[saved];
  };
  CameraInfo info{.width = read_image_side(need("image_width", "width")),
                  .height = read_image_side(need("image_height", "height")),
                  .d = need("distortion_coefficients", "D").numbers()};
  if (std::ranges::any_of(info.d, [](double value) { return value != 0; }) ||
      root.find("distortion_model")) {
    info.distortion_model = root["distortion_model"].text();
  }
  std::ranges::copy(need("camera_matrix", "K").numbers(9), info.k.begin());
  if (info.k[6] != 0 || info.k[7] != 0) {
    throw need("camera_matrix", "K").error("must end in 0, 0, 1. Is it transposed?");
  }
  if (const auto r = find("rectification_matrix", "R"))
    std::ranges::copy(r->numbers(9), info.r.begin());
  if (const auto p = find("projection_matrix", "P"))
    std::ranges::copy(p->numbers(12), info.p.begin());
  return info;
}

}  // namespace sigmaslam
