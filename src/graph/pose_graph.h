#pragma once

#include <span>
#include <vector>

#include "graph/loop_gate.h"

namespace sigmaslam {

/// By id, what takes each keyframe's pose from the odometry's frame to the world. Later keyframes
/// share the last one's. It is empty until a loop has moved something.
using Corrections = std::vector<Pose>;

Pose corrected(const Corrections& corrections, KeyframeId keyframe, const Pose& odom_from_body);

/// All keyframes, tied by the odometry's links and by loops. The first is the gauge.
class PoseGraph {
 public:
  /// With gravity, z is up and corrections only turn about it.
  explicit PoseGraph(bool knows_gravity) : knows_gravity_(knows_gravity) {}

  /// Every keyframe's pose as the odometry has it now, and the links made since the last call.
  void follow(KeyframePoses odom_poses, std::span<const KeyframeLink> new_links);

  /// True if the window holds the keyframe, or others that see the same.
  [[nodiscard]] bool is_in_window(KeyframeId keyframe) const;

  /// `loop` places a keyframe relative to an older one. Poses move only if it shows more drift than
  /// its own noise could, or if it makes the graph take a loop back.
  Verdict offer(const Relation& loop);

  /// Fits the poses again, with the links that have come since, if a loop has moved them.
  void finish();

  [[nodiscard]] const Corrections& corrections() const { return corrections_; }
  [[nodiscard]] const std::deque<LoopGate::Loop>& loops() const { return gate_.loops(); }

  /// Of the world pose of a loop's newer end, relative to the gauge.
  [[nodiscard]] Mat6 covariance_after(const Relation& loop) const;

 private:
  [[nodiscard]] LoopGate::Edges links() const;
  [[nodiscard]] Pose world_pose(KeyframeId keyframe) const;
  [[nodiscard]] Relation for_fitting(Relation edge) const;
  [[nodiscard]] bool shows_drift(const Relation& loop) const;
  void optimise();

  bool knows_gravity_;
  KeyframePoses odom_poses_;
  std::vector<KeyframeLink> links_;  // a parent's own comes later than its children's
  std::vector<Relation> window_links_;
  std::vector<int> link_of_;                                  // by id; -1 in the window
  Eigen::Array2d log_variance_sum_ = Eigen::Array2d::Zero();  // of the links' shifts and turns
  LoopGate gate_;
  Corrections corrections_;
};

}  // namespace sigmaslam
