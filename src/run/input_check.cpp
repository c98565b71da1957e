#include "run/input_check.h"

#include <algorithm>

#include "base/error.h"
#include "check/check.h"

namespace sigmaslam {
namespace {

/// Faults that do not matter along given poses.
constexpr std::array<std::string_view, 5> kImuCodes{"camera-imu-rotation", "clock-offset",
                                                    "accelerometer-units", "gravity-removed",
                                                    "gyroscope-units"};

/// Gives the warnings, and throws InputError for a fault that would spoil this run.
std::vector<std::string> check_input(const RunRequest& request) {
  const CheckReport report =
      check_recording(*open_recording(request.recording), CheckEffort::kQuick);
  std::vector<std::string> warnings;
  std::string faults;
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::kNote) continue;
    const bool is_of_imu = std::ranges::find(kImuCodes, finding.code) != kImuCodes.end();
    if (finding.severity == Severity::kFault && (request.poses.empty() || !is_of_imu)) {
      faults += finding.line() + "\n";
    } else {
      warnings.push_back(finding.code + ": " + finding.message);
    }
  }
  if (faults.empty()) return warnings;
  throw InputError(request.recording.path,
                   "a run would go wrong on it as it is.\n" + faults +
                       "If you are sure that it is right, add --set run.check=false.");
}

}  // namespace

InputCheck::InputCheck(const RunRequest& request, StageClock& clock) {
  if (!request.run.check) return;
  job_.start([this, &request, &clock] {
    try {
      warnings_ = clock.time("check", [&] { return check_input(request); });
    } catch (...) {
      failure_ = std::current_exception();
      has_failed_ = true;
    }
  });
}

void InputCheck::wait() {
  job_.wait();
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace sigmaslam
