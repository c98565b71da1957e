#include "io/calibration.h"

#include <algorithm>

#include "io/calibration/fields.h"
#include "io/calibration/formats.h"

namespace sigmaslam {
namespace {

bool has_any(const YamlField& root, std::initializer_list<std::string_view> keys) {
  return std::ranges::any_of(keys,
                             [&](std::string_view key) { return root.find(key).has_value(); });
}

/// The files that describe one sensor each, gathered into one rig.
class SingleSensors {
 public:
  void add_camera(CalibratedCamera camera) {
    camera.name = fmt::format("cam{}", calibration_.cameras.size());
    calibration_.cameras.push_back(std::move(camera));
  }

  /// In a stereo pair's files, R and P say where each camera is in the rectified left one.
  void add_camera_info(const YamlField& root) {
    const CameraInfo info = read_camera_info(root);
    blame(root, [&] {
      stereo_poses_.emplace_back(info.rectified_from_raw(), info.rectified_position());
      add_camera({.model = info.raw_camera()});
    });
  }

  [[nodiscard]] Calibration finish() const {
    Calibration calibration = calibration_;
    if (stereo_poses_.size() != calibration.cameras.size()) return calibration;
    for (std::size_t i = 1; i < stereo_poses_.size(); ++i) {
      const Pose first_from_this = stereo_poses_[0].inverse() * stereo_poses_[i];
      if (first_from_this.translation().isZero()) continue;
      calibration.cameras[0].body_from_camera = Pose();
      calibration.cameras[i].body_from_camera = first_from_this;
    }
    return calibration;
  }

  void place_imu(const Pose& body_from_imu) { calibration_.body_from_imu = body_from_imu; }

 private:
  Calibration calibration_;
  std::vector<Pose> stereo_poses_;
};

/// base_from_top, for the bodies of two calibrations of one rig.
std::optional<Pose> link_bodies(const Calibration& base, const Calibration& top) {
  if (base.body_from_imu && top.body_from_imu) {
    return *base.body_from_imu * top.body_from_imu->inverse();
  }
  if (base.cameras.empty() || top.cameras.empty() || !base.cameras[0].body_from_camera) {
    return std::nullopt;
  }
  return *base.cameras[0].body_from_camera *
         top.cameras[0].body_from_camera.value_or(Pose()).inverse();
}

}  // namespace

Calibration read_calibration(std::span<const std::filesystem::path> files) {
  Calibration calibration;
  SingleSensors singles;
  for (const std::filesystem::path& file : files) {
    const YamlField root = YamlField::load(file);
    if (has_any(root, {"value0"})) {
      calibration = overlay(calibration, read_basalt(root));
    } else if (has_any(root, {"cameras", "imu_parameters"})) {
      calibration = overlay(calibration, read_okvis(root));
    } else if (has_any(root, {"camera_matrix", "image_width", "K", "k"})) {
      singles.add_camera_info(root);
    } else if (has_any(root, {"intrinsics", "resolution", "camera_model"})) {
      singles.add_camera(read_euroc_camera(root));
    } else if (has_any(root,
                       {"cam0", "imu0", "gyroscope_noise_density", "gyroscope_random_walk"})) {
      Calibration part = read_kalibr(root);
      if (part.cameras.empty() && part.body_from_imu) singles.place_imu(*part.body_from_imu);
      calibration = overlay(calibration, part);
    } else {
      throw InputError(file,
                       "is no calibration that SigmaSLAM reads: Kalibr, OpenVINS, OKVIS2, Basalt, "
                       "ROS camera_info or EuRoC sensor.yaml");
    }
  }
  return overlay(calibration, singles.finish());
}

Calibration overlay(Calibration base, const Calibration& top) {
  if (top.imu_noise) base.imu_noise = top.imu_noise;
  if (!top.imu_topic.empty()) base.imu_topic = top.imu_topic;
  if (top.time_offset) base.time_offset = top.time_offset;
  if (top.cameras.empty()) {
    if (top.body_from_imu) base.body_from_imu = top.body_from_imu;
    return base;
  }

  const std::optional<Pose> link = link_bodies(base, top);
  // A product would change the last bits, and one rig must give one result however it is given.
  const bool same_body = !link || link->params() == Pose().params();
  const auto in_base = [&](const Pose& pose) { return same_body ? pose : *link * pose; };
  std::vector<CalibratedCamera> cameras = top.cameras;
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    const CalibratedCamera old = i < base.cameras.size() ? base.cameras[i] : CalibratedCamera();
    auto& pose = cameras[i].body_from_camera;
    pose = pose ? in_base(*pose) : old.body_from_camera;
    if (cameras[i].topic.empty()) cameras[i].topic = old.topic;
  }
  base.cameras = std::move(cameras);
  if (top.body_from_imu) {
    base.body_from_imu = in_base(*top.body_from_imu);
  } else if (!link) {
    base.body_from_imu.reset();
  }
  return base;
}

Rig make_rig(const Calibration& calibration, bool with_imu) {
  Rig rig;
  for (const CalibratedCamera& camera : calibration.cameras) {
    if (!camera.body_from_camera && calibration.cameras.size() > 1) {
      throw InputError(
          "the calibration does not say where the cameras are relative to each other. Pass a "
          "Kalibr camchain with --calib, or camera_info files whose projection_matrix holds the "
          "baseline; a bag may hold it in tf_static");
    }
    rig.cameras.push_back({camera.name, camera.model, camera.body_from_camera.value_or(Pose())});
  }
  if (with_imu && calibration.body_from_imu && !rig.cameras.empty() &&
      calibration.cameras[0].body_from_camera) {
    rig.imu = {*calibration.body_from_imu, calibration.imu_noise.value_or(ImuNoise())};
    rig.time_offset = calibration.time_offset.value_or(0);
  }
  return rig;
}

}  // namespace sigmaslam
