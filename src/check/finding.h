#pragma once

#include <string>

namespace sigmaslam {

enum class Severity {
  kNote,     // something could not be checked
  kWarning,  // a run copes with it
  kFault,    // a run would give a wrong answer
};

struct Finding {
  Severity severity = Severity::kNote;
  std::string code;     // docs/check.md lists them
  std::string message;  // what was measured, and the fix

  /// "fault: CODE: message", or the same with "warning" or "note".
  [[nodiscard]] std::string line() const;
};

}  // namespace sigmaslam
