#pragma once

#include <string>
#include <vector>

#include "check/finding.h"
#include "check/survey.h"
#include "check/turn.h"

namespace sigmaslam::check {

using Findings = std::vector<Finding>;

/// With that code, or with any.
bool has_fault(const Findings& findings, std::string_view code = {});

/// Each gives nothing for a rig that lacks its sensors.
Findings check_accelerometer(const Survey& survey);
Findings check_resolution(const Survey& survey);
Findings check_rectified(const Survey& survey, const std::vector<Turn>& turns);
Findings check_gyroscope(const Survey& survey, const std::vector<Turn>& turns);
Findings check_stereo(const Survey& survey);

/// Without `turns` it does not use the IMU.
Findings check_depth_scale(const Survey& survey, const std::vector<Turn>& turns);

std::vector<std::string> describe(const Recording& recording, const Survey& survey);

}  // namespace sigmaslam::check
