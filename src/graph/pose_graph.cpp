#include "graph/pose_graph.h"

#include <Eigen/LU>
#include <algorithm>
#include <ranges>

#include "graph/optimisation.h"

namespace sigmaslam {
namespace {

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
      (log_variance_sum_ / std::max(1.0, static_cast<double>(links_.size()))).exp();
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

Pose PoseGraph::world_pose(KeyframeId keyframe) const {
  return corrected(corrections_, keyframe, odom_poses_.at(keyframe));
}

/// Tilts are held, but they are not exact: an edge must not move positions to make up for them.
Relation PoseGraph::for_fitting(Relation edge) const {
  constexpr double kTiltSigma = 0.003;  // rad
  if (knows_gravity_) {
    const Vec3 up = odom_poses_.at(edge.parent).so3().inverse() * Vec3::UnitZ();
    edge.covariance.bottomRightCorner<3, 3>() +=
        kTiltSigma * kTiltSigma * (Mat3::Identity() - up * up.transpose());
  }
  return edge;
}

bool PoseGraph::shows_drift(const Relation& loop) const {
  constexpr double kNoise = 16.8;  // chi-square of 6 degrees of freedom, at 99%
  const Vec6 error = RelationError(loop, world_pose(loop.parent), world_pose(loop.keyframe)).error;
  return error.dot(for_fitting(loop).covariance.inverse() * error) > kNoise;
}

Verdict PoseGraph::offer(const Relation& loop) {
  constexpr double kLargestTilt = 0.1;  // rad
  const Rotation turn = odom_poses_.at(loop.parent).so3() * loop.parent_from_keyframe.so3() *
                        odom_poses_.at(loop.keyframe).so3().inverse();
  if (knows_gravity_ && (turn * Vec3::UnitZ()).z() < std::cos(kLargestTilt)) {
    return Verdict::kRefused;
  }
  const int retractions = gate_.retractions();
  const Verdict verdict = gate_.offer(loop, links());
  if (verdict == Verdict::kAccepted && (shows_drift(loop) || gate_.retractions() > retractions)) {
    optimise();
  }
  return verdict;
}

void PoseGraph::finish() {
  if (!corrections_.empty()) optimise();
}

void PoseGraph::optimise() {
  // Start along the surest paths: however far a loop moves its end, the loop is then closed.
  const auto& [gauge, gauge_pose] = *odom_poses_.begin();
  const LoopGate::Edges tree = links();
  std::vector<Pose> poses = Paths(gate_.with_accepted(tree), gauge).poses(gauge_pose);
  if (knows_gravity_) {
    for (const auto& [id, pose] : odom_poses_) poses[id] = with_tilt_of(pose, poses[id]);
  }

  // A branch of the tree that holds no loop has nothing to fit, and just follows its parent.
  std::vector<bool> is_fitted(poses.size());
  is_fitted[gauge] = true;
  std::vector<Relation> fitted_loops;
  for (const Relation* loop : gate_.with_accepted({})) {
    is_fitted[loop->parent] = is_fitted[loop->keyframe] = true;
    fitted_loops.push_back(for_fitting(*loop));
  }
  std::vector<Relation> fitted_links;
  for (const Relation* link : tree) {
    if (!is_fitted[link->keyframe]) continue;
    is_fitted[link->parent] = true;
    fitted_links.push_back(for_fitting(*link));
  }
  optimise_poses(fitted_links, fitted_loops, gauge, knows_gravity_, poses);

  corrections_.resize(poses.size());
  for (const auto& [id, pose] : odom_poses_) corrections_[id] = poses[id] * pose.inverse();
  for (const Relation* link : tree | std::views::reverse) {
    if (!is_fitted[link->keyframe]) corrections_[link->keyframe] = corrections_[link->parent];
  }
}

Mat6 PoseGraph::covariance_after(const Relation& loop) const {
  const auto& [gauge, gauge_pose] = *odom_poses_.begin();
  const Relation path = Paths(gate_.with_accepted(links()), gauge).to(loop.keyframe).relation;
  // What the poses leave of the loop unclosed is an error too.
  const Vec6 unclosed =
      difference(world_pose(loop.parent) * loop.parent_from_keyframe, world_pose(loop.keyframe));
  return rotated(path.covariance, gauge_pose.so3()) + unclosed * unclosed.transpose();
}

}  // namespace sigmaslam
