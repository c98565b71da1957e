#pragma once

#include <map>
#include <vector>

#include "data/estimate.h"
#include "data/trajectory.h"
#include "window/window.h"

namespace sigmaslam {

/// Every frame's pose relative to the keyframes round it, so that hindsight reaches them all.
/// Poses here are world_from_imu.
class History {
 public:
  /// A frame whose pose was found while `keyframe`, the newest, stood at `world_from_keyframe`.
  void add_frame(Stamp stamp, const Pose& world_from_imu, KeyframeId keyframe,
                 const Pose& world_from_keyframe);

  /// Ties the frames since the last keyframe to a new one too, at its pose before adjustment.
  void add_keyframe(Stamp stamp, KeyframeId keyframe, const Pose& world_from_keyframe);

  void add_departure(const Departure& departure) { departures_.push_back(departure); }

  /// Adds the departed keyframes to those of the window.
  [[nodiscard]] KeyframePoses with_departed(KeyframePoses poses) const;

  [[nodiscard]] Trajectory trajectory(const KeyframePoses& all) const;

 private:
  struct Tie {
    KeyframeId keyframe = 0;
    Pose keyframe_from_frame;
  };
  struct Entry {
    Stamp stamp = 0;
    Pose world_from_imu;  // as first found
    Tie before;
    Tie after;
    double fraction = 0;  // of the way from one keyframe to the next
  };

  std::vector<Entry> frames_;
  std::size_t untied_ = 0;  // the first frame that has no keyframe after it
  Stamp keyframe_stamp_ = 0;
  std::vector<Departure> departures_;
};

}  // namespace sigmaslam
