#include "graph/paths.h"

#include <algorithm>
#include <limits>
#include <queue>

namespace sigmaslam {
namespace {

/// How far an edge moves what the rig sees, m^2.
double variance_of(const Relation& edge) {
  constexpr double kTypicalRange = 3;  // m
  const Vec6 variances = edge.covariance.diagonal();
  return variances.head<3>().sum() + kTypicalRange * kTypicalRange * variances.tail<3>().sum();
}

KeyframeId other_end(const Relation& edge, KeyframeId end) {
  return edge.keyframe == end ? edge.parent : edge.keyframe;
}

}  // namespace

Paths::Paths(std::span<const Relation* const> edges, KeyframeId source) : source_(source) {
  KeyframeId last = source;
  for (const Relation* edge : edges) last = std::max({last, edge->keyframe, edge->parent});
  std::vector<std::vector<const Relation*>> edges_at(last + 1);
  for (const Relation* edge : edges) {
    edges_at[edge->keyframe].push_back(edge);
    edges_at[edge->parent].push_back(edge);
  }

  last_edges_.resize(last + 1);
  std::vector<double> costs(last + 1, std::numeric_limits<double>::infinity());
  using Entry = std::pair<double, KeyframeId>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  queue.emplace(costs[source] = 0, source);
  while (!queue.empty()) {
    const auto [cost, keyframe] = queue.top();
    queue.pop();
    if (cost > costs[keyframe]) continue;
    if (keyframe != source) reached_.push_back(keyframe);
    for (const Relation* edge : edges_at[keyframe]) {
      const KeyframeId next = other_end(*edge, keyframe);
      if (const double further = cost + variance_of(*edge); further < costs[next]) {
        last_edges_[next] = edge;
        queue.emplace(costs[next] = further, next);
      }
    }
  }
}

Paths::Path Paths::to(KeyframeId keyframe) const {
  Path path{{keyframe, keyframe}};
  while (path.relation.parent != source_) {
    const Relation& edge = *last_edges_[path.relation.parent];
    path.relation =
        chained(edge.keyframe == path.relation.parent ? edge : reversed(edge), path.relation);
    path.length += edge.parent_from_keyframe.translation().norm();
    path.edges.push_back(&edge);
  }
  return path;
}

std::vector<Pose> Paths::poses(const Pose& world_from_source) const {
  std::vector<Pose> poses(last_edges_.size(), world_from_source);
  for (const KeyframeId keyframe : reached_) {
    const Relation& edge = *last_edges_[keyframe];
    const Pose& step = edge.parent_from_keyframe;
    poses[keyframe] =
        poses[other_end(edge, keyframe)] * (edge.keyframe == keyframe ? step : step.inverse());
  }
  return poses;
}

}  // namespace sigmaslam
