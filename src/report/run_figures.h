#pragma once

#include <array>

#include "data/run_result.h"

namespace sigmaslam::report {

constexpr std::array kStatuses{TrackingStatus::kInitialising, TrackingStatus::kTracking,
                               TrackingStatus::kImuOnly, TrackingStatus::kLost,
                               TrackingStatus::kRelocalising};

/// What both the summary and the page derive from a run. A ratio of nothing is 0.
struct RunFigures {
  explicit RunFigures(const RunResult& result);

  double duration = 0;          // from the first frame to the last, s
  double real_time_factor = 0;  // the duration over the wall time
  double distance = 0;          // along the final trajectory, m
  double share_with_pose = 0;   // in the final trajectory
  std::array<double, kStatuses.size()> share_by_status{};
  std::vector<MapObject> objects;  // the confirmed ones
};

}  // namespace sigmaslam::report
