#pragma once

#include <filesystem>
#include <string>

#include "data/trajectory.h"

namespace sigmaslam {

/// Reads TUM rows (`seconds x y z qx qy qz qw`) or EuRoC rows (`nanoseconds,x,y,z,qw,qx,qy,qz`, and
/// any further columns). The first stamp tells which; a header may say where qw is. Of rows with
/// one stamp, the first counts. Any other fault throws InputError, since a wrong pose would give a
/// wrong map.
Trajectory read_trajectory(const std::filesystem::path& file);

/// One TUM row, with its line end.
std::string format_tum_row(Stamp stamp, const Pose& pose);

std::string format_tum(const Trajectory& trajectory);

}  // namespace sigmaslam
