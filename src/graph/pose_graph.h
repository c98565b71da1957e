#pragma once

#include <span>
#include <vector>

#include "graph/loop_gate.h"
#include "graph/map_graph.h"

namespace sigmaslam {

/// By id, what takes each keyframe's pose from the odometry's frame to the world. Later keyframes
/// share the last one's. It is empty until a loop has moved something.
using Corrections = std::vector<Pose>;

Pose corrected(const Corrections& corrections, KeyframeId keyframe, const Pose& odom_from_body);

/// A tie is a loop to a keyframe of the map that the run started from. Those have negative ids.
inline bool is_tie(const Relation& loop) { return loop.parent < 0; }

/// All keyframes of a run, held together by the odometry's links and by loops. The first is the
/// gauge until the run is tied to its map. From then on the map is, and stays as it is.
class PoseGraph {
 public:
  /// With gravity, z is up and corrections only turn about it, unless the map knows none.
  explicit PoseGraph(bool knows_gravity, MapGraph map = {});

  /// Every keyframe's pose as the odometry has it now, and the links made since the last call.
  void follow(KeyframePoses odom_poses, std::span<const KeyframeLink> new_links);

  /// It takes part in the fits, but causes none, and the gate does not go by it.
  void add(const Constraint& constraint);

  /// True if the window holds the keyframe, or others that see the same.
  [[nodiscard]] bool is_in_window(KeyframeId keyframe) const;

  /// `loop` places a keyframe relative to an older one. Poses move only if it shows more drift than
  /// its own noise could, or if it makes the graph take a loop back.
  Verdict offer(const Relation& loop);

  /// Fits the poses again, with the links that have come since, if a loop has moved them.
  void finish();

  [[nodiscard]] const Corrections& corrections() const { return corrections_; }
  [[nodiscard]] const std::deque<LoopGate::Loop>& loops() const { return gate_.loops(); }
  [[nodiscard]] const MapGraph& map() const { return map_; }
  [[nodiscard]] bool is_tied() const { return is_tied_; }
  [[nodiscard]] Pose world_pose(KeyframeId keyframe) const;

  /// Of the world pose of a loop's newer end, relative to the gauge.
  [[nodiscard]] Mat6 covariance_after(const Relation& loop) const;

  /// The ends of the loops that stand, the newer first.
  [[nodiscard]] std::vector<std::pair<KeyframeId, KeyframeId>> loop_ends() const;

  /// The run's links, loops and ties, and its constraints with the map. Those within the run have
  /// the poses that `shape` makes of them.
  [[nodiscard]] FitEdges edges(const KeyframePoses& shape) const;

 private:
  [[nodiscard]] LoopGate::Edges links() const;
  [[nodiscard]] KeyframePoses gauge() const;
  [[nodiscard]] bool keeps_tilt() const;
  [[nodiscard]] Relation for_fitting(Relation edge) const;
  [[nodiscard]] bool needs_fit(const Relation& loop) const;
  /// By id, whether a keyframe is an end of one of `loops`, or between one and the newest.
  [[nodiscard]] std::vector<bool> reach_of(std::span<const Relation* const> loops,
                                           std::span<const Constraint> constraints) const;
  /// How many of the accepted loops are so far behind that a new tie need not refit them.
  [[nodiscard]] std::size_t settled_loops() const;
  void optimise(std::size_t settled);

  bool knows_gravity_;
  MapGraph map_;
  bool is_tied_ = false;
  KeyframePoses odom_poses_;
  std::vector<KeyframeLink> links_;  // a parent's own comes later than its children's
  std::vector<Relation> window_links_;
  std::vector<int> link_of_;         // by id; -1 in the window
  Eigen::Array2d log_variance_sum_;  // of the links' shifts and turns
  std::vector<Constraint> constraints_;
  LoopGate gate_;
  Corrections corrections_;
};

}  // namespace sigmaslam
