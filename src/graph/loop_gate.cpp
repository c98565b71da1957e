#include "graph/loop_gate.h"

#include <Eigen/LU>
#include <algorithm>
#include <ranges>
#include <set>

namespace sigmaslam {
namespace {

/// A loop set against the surest path between its ends.
struct Trial {
  Trial(const Relation& loop, const LoopGate::Edges& edges)
      : path(Paths(edges, {{loop.parent, Pose()}}, loop.keyframe).to(loop.keyframe)) {
    // Real drift also has causes that no link knows of, such as a calibration's error of scale.
    constexpr double kInflation = 2;  // of sigma
    constexpr double kShift = 0.05;   // m
    constexpr double kShiftPerMetre = 0.01;
    constexpr double kTurn = 0.01;  // rad
    constexpr double kTurnPerMetre = 5e-4;
    constexpr double kGate = 22.5;        // chi-square of 6 degrees of freedom, at 99.9%
    constexpr double kNarrowShift = 0.5;  // m, over the three axes
    constexpr double kNarrowTurn = 0.1;   // rad, likewise
    Mat6 covariance = kInflation * kInflation * (path.relation.covariance + loop.covariance);
    // A large turn also pulls the path's end inwards, which a covariance does not show.
    const double inwards = std::min(1.0, path.relation.covariance.diagonal().tail<3>().mean() / 2);
    covariance.diagonal().head<3>().array() +=
        std::pow(kShift + (kShiftPerMetre + inwards) * path.length, 2);
    covariance.diagonal().tail<3>().array() += std::pow(kTurn + kTurnPerMetre * path.length, 2);
    const Vec6 error = difference(loop.parent_from_keyframe, path.relation.parent_from_keyframe);
    agrees = error.dot(covariance.inverse() * error) < kGate;
    confirms = agrees && covariance.diagonal().head<3>().sum() < kNarrowShift * kNarrowShift &&
               covariance.diagonal().tail<3>().sum() < kNarrowTurn * kNarrowTurn;
  }

  Paths::Path path;
  bool agrees;
  bool confirms;  // it agrees, and the path is so sure that a wrong loop hardly would
};

}  // namespace

LoopGate::Edges LoopGate::with_accepted(Edges edges) const {
  for (const Loop& loop : loops_) {
    if (loop.is_accepted) edges.push_back(&loop.relation);
  }
  return edges;
}

std::vector<LoopGate::Loop*> LoopGate::waiting() {
  constexpr std::size_t kMostHeard = 40;
  std::vector<Loop*> newest;
  for (Loop& loop : loops_ | std::views::reverse) {
    if (!loop.is_accepted && newest.size() < kMostHeard) newest.push_back(&loop);
  }
  return newest;
}

Verdict LoopGate::offer(const Relation& relation, const Edges& links) {
  if (!Trial(relation, links).agrees) return Verdict::kRefused;
  if (Trial(relation, with_accepted(links)).confirms) {
    loops_.push_back({relation, true});
    return Verdict::kAccepted;
  }
  const bool prevails = overrule(relation, links);
  loops_.push_back({relation, prevails});
  if (!prevails) return Verdict::kWaiting;
  for (Loop* loop : waiting()) {
    loop->is_accepted = Trial(loop->relation, with_accepted(links)).confirms;
  }
  return Verdict::kAccepted;
}

/// True if enough keyframes have loops that agree with this one, and more than there are accepted
/// loops against it. Those then wait again.
bool LoopGate::overrule(const Relation& relation, const Edges& links) {
  constexpr std::size_t kFewestWitnesses = 3;
  std::set<KeyframeId> witnesses{relation.keyframe};
  Edges edges = links;
  edges.push_back(&relation);
  for (const Loop* loop : waiting()) {
    if (Trial(loop->relation, edges).confirms) witnesses.insert(loop->relation.keyframe);
  }
  if (witnesses.size() < kFewestWitnesses) return false;

  // Leave out the loops on the path that contradicts it, until a path agrees: the links alone do.
  std::vector<Loop*> opponents;
  edges = with_accepted(links);
  for (Trial trial(relation, edges); !trial.agrees; trial = Trial(relation, edges)) {
    const std::size_t before = opponents.size();
    for (Loop& loop : loops_) {
      if (std::ranges::count(trial.path.edges, &loop.relation) == 0) continue;
      std::erase(edges, &loop.relation);
      opponents.push_back(&loop);
    }
    if (opponents.size() >= witnesses.size() || opponents.size() == before) return false;
  }
  for (Loop* loop : opponents) loop->is_accepted = false;
  retractions_ += opponents.empty() ? 0 : 1;
  return true;
}

}  // namespace sigmaslam
