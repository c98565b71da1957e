#pragma once

#include <filesystem>

#include "sim/simulation.h"

namespace sigmaslam {

/// Writes an EuRoC folder, or a TUM RGB-D folder for the built-in RGB-D rig, with detections and
/// the truth. It replaces an earlier simulation, and throws InputError rather than anything else.
void write_recording(const Simulation& simulation, const std::filesystem::path& folder);

}  // namespace sigmaslam
