#include "check/check.h"

#include <algorithm>
#include <array>

#include "check/checks.h"

namespace sigmaslam {
namespace {

using check::Findings;

bool is_fault(const Finding& finding) { return finding.severity == Severity::kFault; }

/// True if there is a fault among the new findings.
bool add(Findings& all, const Findings& found) {
  all.insert(all.end(), found.begin(), found.end());
  return std::ranges::any_of(found, is_fault);
}

/// Each check trusts what those before it have passed, so that a fault's symptoms are not named.
Findings find_faults(const check::Survey& survey) {
  Findings all;
  const bool bad_accelerometer = add(all, check::check_accelerometer(survey));
  if (add(all, check::check_resolution(survey))) return all;
  const std::vector<check::Turn> turns = check::measure_turns(survey, survey.camera());
  if (add(all, check::check_rectified(survey, turns))) return all;

  const Findings gyroscope = check::check_gyroscope(survey, turns);
  const bool bad_imu = add(all, gyroscope) || bad_accelerometer;
  // Cameras are placed against the IMU one by one, so a wrong place spoils the pair too.
  const bool misplaced = std::ranges::any_of(gyroscope, [](const Finding& finding) {
    return is_fault(finding) && finding.code == "camera-imu-rotation";
  });
  if (!misplaced) add(all, check::check_stereo(survey));
  add(all, check::check_depth_scale(survey, bad_imu ? std::vector<check::Turn>() : turns));
  return all;
}

}  // namespace

std::string Finding::line() const {
  constexpr std::array kNames{"note", "warning", "fault"};
  return fmt::format("{}: {}: {}", kNames.at(static_cast<std::size_t>(severity)), code, message);
}

bool CheckReport::has_fault() const { return std::ranges::any_of(findings, is_fault); }

CheckReport check_recording(Recording& recording, CheckEffort effort) {
  const check::SurveyPlan plan =
      effort == CheckEffort::kQuick
          ? check::SurveyPlan{.bursts = 6, .horizon = 60 * kSecond, .read_to_horizon = false}
          : check::SurveyPlan{.bursts = 14, .horizon = 300 * kSecond, .read_to_horizon = true};
  const check::Survey survey = check::survey_recording(recording, plan);
  return {check::describe(recording, survey), find_faults(survey), survey.read_error};
}

}  // namespace sigmaslam
