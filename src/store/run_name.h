#pragma once

#include <span>

#include "data/frame.h"
#include "store/stored_map.h"

namespace sigmaslam {

/// Finds a recording's RunId. Its upper half is a hash of the first frame, and its lower half of
/// the first that looks different: simulated robots that leave one dock have the same first frame.
class RunName {
 public:
  void add(const Frame& frame);

  /// The id will not change from now on. A run that still stands where one of `known` began, at the
  /// same stamp and with the same pixels, is taken to be that one.
  void settle(std::span<const MapRun> known);

  /// Never 0 once there is a frame.
  [[nodiscard]] RunId id() const { return id_; }

 private:
  RunId id_ = 0;
  cv::Mat1b first_;  // empty once the id is settled
};

}  // namespace sigmaslam
