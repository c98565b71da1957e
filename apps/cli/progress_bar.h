#pragma once

#include <memory>

#include "run/run.h"

namespace sigmaslam::cli {

/// Shows a run's progress on stderr: a bar on a terminal, and a line now and then in a log.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();

  void show(const RunProgress& progress);

 private:
  struct Bar;
  std::unique_ptr<Bar> bar_;  // nothing unless stderr is a terminal
  double last_shown_ = 0;     // wall seconds
};

}  // namespace sigmaslam::cli
