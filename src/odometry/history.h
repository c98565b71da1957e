#pragma once

#include <map>
#include <optional>
#include <vector>

#include "data/constraint.h"
#include "data/estimate.h"
#include "data/keyframe_record.h"
#include "data/trajectory.h"

namespace sigmaslam {

/// Every frame's pose relative to the keyframes round it, so that hindsight reaches them all.
/// Poses here are of the stated body (see Estimate).
class History {
 public:
  /// A frame whose pose was found while `keyframe`, the newest, stood at `world_from_keyframe`.
  void add_frame(Stamp stamp, const Pose& world_from_body, KeyframeId keyframe,
                 const Pose& world_from_keyframe);

  /// Ties the frames since the last keyframe to a new one too, at its pose before adjustment.
  void add_keyframe(Stamp stamp, KeyframeId keyframe, const Pose& world_from_keyframe);

  void add_link(const KeyframeLink& link);

  /// A lost piece stays where it ended: hung on the next, it would tilt while that finds gravity.
  void end_piece(KeyframeId last, const Pose& world_from_last) {
    piece_ends_[last] = world_from_last;
  }

  /// The constraint between the keyframes that stand in for its own, weakened by the links' errors.
  /// Nothing if that is one and the same, or if one of them belongs to a lost piece.
  [[nodiscard]] std::optional<Constraint> within_window(Constraint constraint) const;

  /// Frames count only once it is known that the start which they belong to has succeeded.
  void confirm_frames() { confirmed_ = frames_.size(); }
  void discard_unconfirmed_frames();

  /// Adds the keyframes that `poses` lacks, each by the link to its parent.
  [[nodiscard]] KeyframePoses with_departed(KeyframePoses poses) const;

  [[nodiscard]] Trajectory trajectory(const KeyframePoses& all) const;

 private:
  struct Tie {
    KeyframeId keyframe = 0;
    Pose keyframe_from_frame;
  };
  struct Entry {
    Stamp stamp = 0;
    Pose world_from_body;  // as first found
    Tie before;
    Tie after;
    double fraction = 0;  // of the way from one keyframe to the next
  };

  std::vector<Entry> frames_;
  std::size_t untied_ = 0;  // the first frame that has no keyframe after it
  Stamp keyframe_stamp_ = 0;
  std::size_t confirmed_ = 0;
  std::vector<KeyframeLink> links_;
  std::map<KeyframeId, std::size_t> link_of_;
  KeyframePoses piece_ends_;
};

}  // namespace sigmaslam
