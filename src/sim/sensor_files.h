#pragma once

#include <string>

#include "sim/simulation.h"

/// The text of a recording's small files. Rates are in Hz.
namespace sigmaslam::sim {

std::string camera_yaml(const RigCamera& camera, double rate);
std::string imu_yaml(const RigImu& imu, double rate);
std::string imu_csv(const std::vector<ImuSample>& samples);

/// EuRoC's ground truth: pose, velocity and biases.
std::string states_csv(const Simulation& simulation);

/// ROS's file, for a camera without distortion.
std::string camera_info_yaml(const Pinhole& camera);

}  // namespace sigmaslam::sim
