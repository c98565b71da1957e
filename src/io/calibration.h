#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "geometry/rig.h"

namespace sigmaslam {

struct CalibratedCamera {
  std::string name;  // "cam0"
  Camera model;
  std::optional<Pose> body_from_camera;
  std::string topic;
};

/// As much of a rig as some files say. Its body is whichever frame they give poses in.
struct Calibration {
  std::vector<CalibratedCamera> cameras;
  std::optional<Pose> body_from_imu;
  std::optional<ImuNoise> imu_noise;
  std::string imu_topic;
  std::optional<Stamp> time_offset;  // as in Rig
};

/// Reads EuRoC, Kalibr, OpenVINS, OKVIS2, Basalt and ROS camera_info files, told by their fields.
/// Files of one camera each add up, in order; otherwise a later file overrides an earlier one.
Calibration read_calibration(std::span<const std::filesystem::path> files);

/// `base` with all that `top` says. The body stays `base`'s, if a sensor with a pose in both links
/// them: the IMU, else the first camera.
Calibration overlay(Calibration base, const Calibration& top);

/// The rig has an IMU if `with_imu` and the calibration places it. Without a pose, a lone camera
/// is the body. Throws InputError if there are several and one has no pose.
Rig make_rig(const Calibration& calibration, bool with_imu);

/// The text of Kalibr's camchain file, with T_cam_imu and the time shift if the rig has an IMU.
std::string format_kalibr_camchain(const Rig& rig);

/// The text of Kalibr's IMU file.
std::string format_kalibr_imu(const RigImu& imu);

}  // namespace sigmaslam
