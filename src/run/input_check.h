#pragma once

#include <atomic>
#include <exception>
#include <string>
#include <vector>

#include "pipeline/job.h"
#include "pipeline/stage_clock.h"
#include "run/run.h"

namespace sigmaslam {

/// The quick check of a run's recording. It goes on beside the first frames, if a thread is free.
class InputCheck {
 public:
  /// Passes at once if the request asks for no check.
  InputCheck(const RunRequest& request, StageClock& clock);

  /// False until it ends.
  [[nodiscard]] bool has_failed() const { return has_failed_; }

  /// Throws InputError, each time, for a fault that would spoil this run.
  void wait();

  /// Once it has passed.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
  std::vector<std::string> warnings_;
  Job job_;  // last, so that it ends before what it uses
};

}  // namespace sigmaslam
