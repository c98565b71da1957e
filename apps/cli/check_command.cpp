#include <memory>

#include "check/check.h"
#include "commands.h"

namespace sigmaslam::cli {
namespace {

struct CheckArguments {
  RecordingRequest request;
  std::vector<std::string> settings;
};

int check(CheckArguments& arguments) {
  OptionTable table;
  table.add_section("input", arguments.request.options);
  for (const std::string& setting : arguments.settings) table.set(setting);

  const auto recording = open_recording(arguments.request);
  const CheckReport report = check_recording(*recording, CheckEffort::kThorough);
  for (const std::string& line : report.description) fmt::println("{}", line);
  fmt::println("");
  for (const std::string& warning : recording->warnings()) {
    fmt::println("{}", Finding{Severity::kWarning, "input", warning}.line());
  }
  for (const Finding& finding : report.findings) fmt::println("{}", finding.line());
  if (!report.read_error.empty()) throw InputError(report.read_error);
  if (report.has_fault())
    throw InputError(arguments.request.path, "a run would go wrong on it as it is");
  fmt::println("No fault found.");
  return 0;
}

}  // namespace

Command check_command() {
  const auto a = std::make_shared<CheckArguments>();
  return {.name = "check",
          .help = "Name what is wrong with a recording, and the fix",
          .arguments = {{"recording", &a->request.path, "A folder or a bag", true},
                        {"--calib", &a->request.calibration,
                         "Calibration, where the recording lacks it or to override it"},
                        {"--set", &a->settings, "KEY=VALUE, for a key under input."}},
          .run = [a] { return check(*a); }};
}

}  // namespace sigmaslam::cli
