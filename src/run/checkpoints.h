#pragma once

#include <optional>

#include "run/resources.h"
#include "run/result_folder.h"

namespace sigmaslam {

/// Saves the map now and then during a run. That changes no result, so it may go by the clock.
class Checkpoints {
 public:
  /// `interval` is in seconds of recording; 0 means never.
  Checkpoints(ResultFolder& folder, double interval) : folder_(folder), interval_(interval) {}

  /// Call it after each frame.
  bool is_due(Stamp stamp, const Slam& slam);

  /// If it cannot be saved the run goes on, and the last one stays.
  void save(Stamp stamp, Slam& slam);

  [[nodiscard]] const Skips& skips() const { return skips_; }

 private:
  ResultFolder& folder_;
  double interval_;
  std::optional<Stamp> last_;
  WallClock::time_point not_before_;
  Skips skips_;
};

}  // namespace sigmaslam
