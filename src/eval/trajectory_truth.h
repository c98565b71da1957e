#pragma once

#include <filesystem>

#include "data/trajectory.h"

namespace sigmaslam {

/// Reads a trajectory file, or the ground truth of an EuRoC or TUM RGB-D folder.
Trajectory read_true_trajectory(const std::filesystem::path& file_or_recording);

}  // namespace sigmaslam
