#include "check/check.h"

#include <algorithm>
#include <array>

#include "check/checks.h"

namespace sigmaslam {
namespace check {
namespace {

/// True if there is a fault among the new findings.
bool add(Findings& all, const Findings& found) {
  all.insert(all.end(), found.begin(), found.end());
  return has_fault(found);
}

/// For a swapped pair, where the watched pictures are really the partner's.
Findings check_gyroscope_of_partner(Survey survey) {
  std::swap(survey.watched, *survey.partner);
  return check_gyroscope(survey, measure_turns(survey, survey.camera()));
}

/// Each check trusts what those before it have passed, so that a fault's symptoms are not named.
Findings find_faults(const Survey& survey) {
  Findings all;
  const bool bad_accelerometer = add(all, check_accelerometer(survey));
  if (add(all, check_resolution(survey))) return all;
  const std::vector<Turn> turns = measure_turns(survey, survey.camera());
  if (add(all, check_rectified(survey, turns))) return all;

  const Findings stereo = check_stereo(survey);
  const bool bad_gyroscope =
      add(all, has_fault(stereo, "stereo-swapped") ? check_gyroscope_of_partner(survey)
                                                   : check_gyroscope(survey, turns));
  // Cameras are placed against the IMU one by one, so a wrong place spoils the pair too.
  if (!has_fault(all, "camera-imu-rotation")) add(all, stereo);
  add(all,
      check_depth_scale(survey, bad_accelerometer || bad_gyroscope ? std::vector<Turn>() : turns));
  return all;
}

}  // namespace

bool has_fault(const Findings& findings, std::string_view code) {
  return std::ranges::any_of(findings, [code](const Finding& finding) {
    return finding.severity == Severity::kFault && (code.empty() || finding.code == code);
  });
}

}  // namespace check

std::string Finding::line() const {
  constexpr std::array kNames{"note", "warning", "fault"};
  return fmt::format("{}: {}: {}", kNames.at(static_cast<std::size_t>(severity)), code, message);
}

bool CheckReport::has_fault() const { return check::has_fault(findings); }

CheckReport check_recording(Recording& recording, CheckEffort effort) {
  const check::SurveyPlan plan =
      effort == CheckEffort::kQuick
          ? check::SurveyPlan{.bursts = 6, .horizon = 60 * kSecond, .read_to_horizon = false}
          : check::SurveyPlan{.bursts = 14, .horizon = 300 * kSecond, .read_to_horizon = true};
  const check::Survey survey = check::survey_recording(recording, plan);
  return {check::describe(recording, survey), check::find_faults(survey), survey.read_error};
}

}  // namespace sigmaslam
