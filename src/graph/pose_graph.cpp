#include "graph/pose_graph.h"

#include <Eigen/LU>
#include <algorithm>
#include <ranges>

namespace sigmaslam {
namespace {

constexpr double kPriorLinks = 1;  // of the usual kind: a run may relocalise before it has any

/// `pose`'s position and heading, with the tilt of `level`.
Pose with_tilt_of(const Pose& level, const Pose& pose) {
  const Eigen::Quaterniond turn = (pose.so3() * level.so3().inverse()).unit_quaternion();
  return {Rotation::rotZ(2 * std::atan2(turn.z(), turn.w())) * level.so3(), pose.translation()};
}

}  // namespace

Pose corrected(const Corrections& corrections, KeyframeId keyframe, const Pose& odom_from_body) {
  if (corrections.empty()) return odom_from_body;
  return corrections[std::min<KeyframeId>(keyframe, std::ssize(corrections) - 1)] * odom_from_body;
}

PoseGraph::PoseGraph(bool knows_gravity, MapGraph map)
    : knows_gravity_(knows_gravity),
      map_(std::move(map)),
      log_variance_sum_(kPriorLinks * Eigen::Array2d(0.002, 0.0005).square().log()) {}

void PoseGraph::follow(KeyframePoses odom_poses, std::span<const KeyframeLink> new_links) {
  odom_poses_ = std::move(odom_poses);
  link_of_.resize(odom_poses_.rbegin()->first + 1, -1);
  for (const KeyframeLink& link : new_links) {
    link_of_[link.keyframe] = static_cast<int>(links_.size());
    links_.push_back(link);
    const Vec6 variances = link.covariance.diagonal();
    log_variance_sum_ +=
        Eigen::Array2d(variances.head<3>().mean(), variances.tail<3>().mean()).log();
  }

  // The window's keyframes have no links yet. A chain of typical ones stands in, so that a
  // correction bends smoothly through them.
  const Eigen::Array2d typical =
      (log_variance_sum_ / (kPriorLinks + static_cast<double>(links_.size()))).exp();
  Vec6 variances;
  variances << Vec3::Constant(typical[0]), Vec3::Constant(typical[1]);
  window_links_.clear();
  const KeyframePoses::value_type* older = nullptr;
  for (const auto& entry : odom_poses_) {
    if (link_of_[entry.first] >= 0) continue;
    if (older != nullptr) {
      window_links_.push_back({older->first, entry.first, entry.second.inverse() * older->second,
                               variances.asDiagonal()});
    }
    older = &entry;
  }
}

void PoseGraph::add(const Constraint& constraint) {
  if (constraint.anchor != constraint.keyframe) constraints_.push_back(constraint);
}

bool PoseGraph::is_in_window(KeyframeId keyframe) const {
  if (link_of_[keyframe] < 0) return true;
  const KeyframeLink& link = links_[link_of_[keyframe]];
  return link.was_redundant && link_of_[link.parent] < 0;
}

LoopGate::Edges PoseGraph::links() const {
  LoopGate::Edges edges;
  for (const Relation& link : links_) edges.push_back(&link);
  for (const Relation& link : window_links_) edges.push_back(&link);
  return edges;
}

KeyframePoses PoseGraph::gauge() const {
  return is_tied_ ? map_.poses : KeyframePoses{*odom_poses_.begin()};
}

bool PoseGraph::keeps_tilt() const { return knows_gravity_ && (!is_tied_ || map_.knows_gravity); }

Pose PoseGraph::world_pose(KeyframeId keyframe) const {
  return keyframe < 0 ? map_.poses.at(keyframe)
                      : corrected(corrections_, keyframe, odom_poses_.at(keyframe));
}

/// Tilts are held, but they are not exact: an edge must not move positions to make up for them.
Relation PoseGraph::for_fitting(Relation edge) const {
  constexpr double kTiltSigma = 0.003;    // rad
  constexpr double kTieTiltSigma = 0.02;  // a run that has just begun knows gravity poorly
  if (keeps_tilt()) {
    const Vec3 up = world_pose(edge.parent).so3().inverse() * Vec3::UnitZ();
    edge.covariance.bottomRightCorner<3, 3>() +=
        std::pow(is_tie(edge) ? kTieTiltSigma : kTiltSigma, 2) *
        (Mat3::Identity() - up * up.transpose());
  }
  return edge;
}

bool PoseGraph::needs_fit(const Relation& loop) const {
  constexpr double kNoise = 16.8;  // chi-square of 6 degrees of freedom, at 99%
  const Vec6 error = RelationError(loop, world_pose(loop.parent), world_pose(loop.keyframe)).error;
  if (error.dot(for_fitting(loop).covariance.inverse() * error) <= kNoise) return false;

  // A whole fit costs in proportion to the graph, so slight drift waits until that has grown.
  constexpr double kLeastGrowth = 1.005;
  constexpr double kSlightShift = 0.03;  // m
  constexpr double kSlightTurn = 0.01;   // rad
  return settled_loops() > 0 || error.head<3>().norm() > kSlightShift ||
         error.tail<3>().norm() > kSlightTurn ||
         static_cast<double>(link_of_.size()) >
             kLeastGrowth * static_cast<double>(corrections_.size());
}

Verdict PoseGraph::offer(const Relation& loop) {
  const bool shares_gravity = knows_gravity_ && (!is_tie(loop) || map_.knows_gravity);
  if (shares_gravity &&
      !agrees_with_gravity(loop, (is_tie(loop) ? map_.poses : odom_poses_).at(loop.parent),
                           odom_poses_.at(loop.keyframe))) {
    return Verdict::kRefused;
  }
  // To the gate the map is like a piece that was lost before the run began.
  LoopGate::Edges known = links();
  const Relation unknown = unknown_relation(odom_poses_.begin()->first, -1);
  if (!map_.poses.empty()) known.push_back(&unknown);
  for (const Relation& edge : map_.edges) known.push_back(&edge);

  const int retractions = gate_.retractions();
  const Verdict verdict = gate_.offer(loop, known);
  if (verdict != Verdict::kAccepted) return verdict;
  const bool is_first_tie = is_tie(loop) && !is_tied_;
  const bool has_retracted = gate_.retractions() > retractions;
  is_tied_ |= is_first_tie;
  if (is_first_tie || has_retracted) {
    optimise(0);
  } else if (needs_fit(loop)) {
    optimise(settled_loops());
  }
  return verdict;
}

void PoseGraph::finish() {
  if (!corrections_.empty()) optimise(0);
}

std::size_t PoseGraph::settled_loops() const {
  constexpr std::size_t kRefitted = 24;
  const LoopGate::Edges loops = gate_.with_accepted({});
  const bool ends_in_ties =
      loops.size() > kRefitted && std::all_of(loops.end() - kRefitted, loops.end(),
                                              [](const Relation* loop) { return is_tie(*loop); });
  return ends_in_ties ? loops.size() - kRefitted : 0;
}

std::vector<bool> PoseGraph::reach_of(std::span<const Relation* const> loops,
                                      std::span<const Constraint> constraints) const {
  std::vector<bool> is_reached(link_of_.size());
  const auto reach = [&](std::initializer_list<KeyframeId> ends) {
    for (const KeyframeId id : ends) {
      if (id >= 0) is_reached[id] = true;
    }
  };
  if (!is_tied_) reach({odom_poses_.begin()->first});
  for (const Relation* loop : loops) reach({loop->parent, loop->keyframe});
  for (const Constraint& constraint : constraints) reach({constraint.anchor, constraint.keyframe});
  for (const Relation* link : links()) {
    if (is_reached[link->keyframe]) reach({link->parent});
  }
  return is_reached;
}

void PoseGraph::optimise(std::size_t settled) {
  const LoopGate::Edges tree = links();
  const LoopGate::Edges accepted = gate_.with_accepted({});
  const auto loops = std::span(accepted).subspan(settled);
  FitEdges edges;
  if (settled == 0) edges.constraints = constraints_;
  // A branch of the tree that holds no loop has nothing to fit, and just follows its parent.
  const std::vector<bool> is_fitted = reach_of(loops, edges.constraints);
  const std::vector<bool> is_settled = reach_of(std::span(accepted).first(settled), {});
  for (const Relation* loop : loops) edges.loops.push_back(for_fitting(*loop));
  for (const Relation* link : tree) {
    if (is_fitted[link->keyframe]) edges.links.push_back(for_fitting(*link));
  }

  // Start along the surest paths: however far a loop moves its end, the loop is then closed.
  KeyframePoses poses = gauge();
  const KeyframeId first_free = poses.rbegin()->first + 1;
  poses = Paths(edges.relations(), poses).poses(poses);
  const auto own = std::ranges::subrange(poses.lower_bound(0), poses.end());
  if (keeps_tilt()) {
    for (auto& [id, pose] : own) pose = with_tilt_of(odom_poses_.at(id), pose);
  }
  optimise_poses(edges, first_free, keeps_tilt(), poses);

  corrections_.resize(link_of_.size(), corrections_.empty() ? Pose() : Pose(corrections_.back()));
  for (const auto& [id, pose] : own) corrections_[id] = pose * odom_poses_.at(id).inverse();
  for (const Relation* link : tree | std::views::reverse) {
    if (is_fitted[link->keyframe] || is_settled[link->keyframe]) continue;
    corrections_[link->keyframe] = corrections_[link->parent];
  }
}

Mat6 PoseGraph::covariance_after(const Relation& loop) const {
  const KeyframePoses sources = gauge();
  const Relation path =
      Paths(gate_.with_accepted(links()), sources, loop.keyframe).to(loop.keyframe).relation;
  // What the poses leave of the loop unclosed is an error too.
  const Vec6 unclosed =
      difference(world_pose(loop.parent) * loop.parent_from_keyframe, world_pose(loop.keyframe));
  return rotated(path.covariance, sources.at(path.parent).so3()) + unclosed * unclosed.transpose();
}

std::vector<std::pair<KeyframeId, KeyframeId>> PoseGraph::loop_ends() const {
  std::vector<std::pair<KeyframeId, KeyframeId>> ends;
  for (const Relation* loop : gate_.with_accepted({}))
    ends.emplace_back(loop->keyframe, loop->parent);
  return ends;
}

FitEdges PoseGraph::edges(const KeyframePoses& shape) const {
  FitEdges all;
  for (const Relation* link : links()) all.links.push_back(as_posed(*link, shape));
  for (const Relation* loop : gate_.with_accepted({})) {
    all.loops.push_back(is_tie(*loop) ? *loop : as_posed(*loop, shape));
  }
  std::ranges::copy_if(constraints_, std::back_inserter(all.constraints),
                       [](const Constraint& edge) { return edge.anchor < 0; });
  return all;
}

}  // namespace sigmaslam
