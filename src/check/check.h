#pragma once

#include <string>
#include <vector>

#include "check/finding.h"
#include "io/recording.h"

namespace sigmaslam {

enum class CheckEffort {
  kQuick,     // for the start of a run: reads only until it has seen enough motion
  kThorough,  // looks at more pictures, and reads on for the rates and gaps
};

struct CheckReport {
  std::vector<std::string> description;  // lines on the sensors, rates, gaps and calibration
  std::vector<Finding> findings;

  /// Why the reading stopped early, if it did. It is no finding: a run meets the same error in its
  /// own time, and keeps what it has computed by then.
  std::string read_error;

  [[nodiscard]] bool has_fault() const;
};

/// Looks in the data for faults of calibration, units and timing, and names their causes. It uses
/// up `recording`, which must be freshly opened, and throws no InputError.
CheckReport check_recording(Recording& recording, CheckEffort effort);

}  // namespace sigmaslam
