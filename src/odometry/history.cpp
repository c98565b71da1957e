#include "odometry/history.h"

#include <ranges>

namespace sigmaslam {

void History::add_frame(Stamp stamp, const Pose& world_from_body, KeyframeId keyframe,
                        const Pose& world_from_keyframe) {
  const Tie tie{keyframe, world_from_keyframe.inverse() * world_from_body};
  frames_.push_back({stamp, world_from_body, tie, tie});
}

void History::add_keyframe(Stamp stamp, KeyframeId keyframe, const Pose& world_from_keyframe) {
  for (; untied_ < frames_.size(); ++untied_) {
    Entry& frame = frames_[untied_];
    frame.after = {keyframe, world_from_keyframe.inverse() * frame.world_from_body};
    frame.fraction =
        to_seconds(frame.stamp - keyframe_stamp_) / to_seconds(stamp - keyframe_stamp_);
  }
  keyframe_stamp_ = stamp;
}

void History::add_link(const KeyframeLink& link) {
  link_of_[link.keyframe] = links_.size();
  links_.push_back(link);
}

std::optional<Constraint> History::within_window(Constraint constraint) const {
  // The end that left first moves first, so that the two meet if they have a common parent.
  while (constraint.anchor != constraint.keyframe) {
    const auto anchors = link_of_.find(constraint.anchor);
    const auto keyframes = link_of_.find(constraint.keyframe);
    if (anchors == link_of_.end() && keyframes == link_of_.end()) return constraint;
    if (anchors == link_of_.end() ||
        (keyframes != link_of_.end() && keyframes->second < anchors->second)) {
      constraint = constraint.reversed();
    }
    if (piece_ends_.contains(constraint.anchor)) break;
    constraint = constraint.seen_from_parent(links_[link_of_.at(constraint.anchor)]);
  }
  return std::nullopt;
}

void History::discard_unconfirmed_frames() {
  frames_.resize(confirmed_);
  untied_ = confirmed_;
}

KeyframePoses History::with_departed(KeyframePoses poses) const {
  poses.insert(piece_ends_.begin(), piece_ends_.end());
  // A parent leaves after its child, if at all.
  for (const KeyframeLink& link : links_ | std::views::reverse) {
    poses.try_emplace(link.keyframe, poses.at(link.parent) * link.parent_from_keyframe);
  }
  return poses;
}

Trajectory History::trajectory(const KeyframePoses& all) const {
  const auto place = [&](const Tie& tie) { return all.at(tie.keyframe) * tie.keyframe_from_frame; };
  Trajectory poses;
  for (const Entry& frame : frames_ | std::views::take(confirmed_)) {
    poses.push_back(
        {frame.stamp, interpolate(place(frame.before), place(frame.after), frame.fraction)});
  }
  return poses;
}

}  // namespace sigmaslam
