#pragma once

#include <deque>
#include <vector>

#include "data/estimate.h"
#include "depth/multi_view_matcher.h"

namespace sigmaslam {

/// Recent pictures of one ideal camera, from which a sweep's sources are chosen. Each hangs on a
/// keyframe, so that its pose is as good as the estimator has it now, also across a loop closure.
/// Distances are shares of `scene_depth`, the median depth in metres.
class ViewHistory {
 public:
  explicit ViewHistory(const Pinhole& camera) : camera_(camera) {}

  /// Keeps the view unless it is much like the last one. `estimate` is its frame's.
  void add(const PosedPicture& view, const Estimate& estimate, double scene_depth);

  void move_anchors(const KeyframePoses& anchors);
  void clear() { entries_.clear(); }

  /// The newest views that look at the same place from well apart; none if there is no baseline.
  [[nodiscard]] std::vector<PosedPicture> choose(const Pose& world_from_camera, Stamp stamp,
                                                 double scene_depth) const;

 private:
  struct Entry {
    PosedPicture view;
    Stamp stamp = 0;
    KeyframeId keyframe = 0;
    Pose keyframe_from_camera;
  };

  Pinhole camera_;
  std::deque<Entry> entries_;  // the newest first
};

}  // namespace sigmaslam
