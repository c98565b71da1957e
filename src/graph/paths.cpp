#include "graph/paths.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <queue>

namespace sigmaslam {
namespace {

KeyframeId other_end(const Relation& edge, KeyframeId end) {
  return edge.keyframe == end ? edge.parent : edge.keyframe;
}

Relation ending_at(const Relation& edge, KeyframeId end) {
  return edge.keyframe == end ? edge : reversed(edge);
}

/// The edges at each keyframe, in one array.
class Adjacency {
 public:
  Adjacency(std::span<const Relation* const> edges, KeyframeId first, std::size_t count)
      : first_(first), starts_(count + 2), edges_(2 * edges.size()) {
    for (const Relation* edge : edges) {
      for (const KeyframeId end : {edge->keyframe, edge->parent}) ++starts_[end - first + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const Relation* edge : edges) {
      for (const KeyframeId end : {edge->keyframe, edge->parent}) {
        edges_[starts_[end - first + 1]++] = edge;
      }
    }
  }

  [[nodiscard]] std::span<const Relation* const> at(KeyframeId id) const {
    return {edges_.begin() + starts_[id - first_], edges_.begin() + starts_[id - first_ + 1]};
  }

 private:
  KeyframeId first_;
  std::vector<int> starts_;
  std::vector<const Relation*> edges_;
};

}  // namespace

double variance_of(const Relation& edge) {
  constexpr double kTypicalRange = 3;  // m
  const Vec6 variances = edge.covariance.diagonal().cwiseAbs();
  return variances.head<3>().sum() + kTypicalRange * kTypicalRange * variances.tail<3>().sum();
}

Paths::Paths(std::span<const Relation* const> edges, const KeyframePoses& sources,
             std::optional<KeyframeId> target)
    : first_(sources.begin()->first) {
  KeyframeId last = sources.rbegin()->first;
  for (const Relation* edge : edges) {
    first_ = std::min({first_, edge->keyframe, edge->parent});
    last = std::max({last, edge->keyframe, edge->parent});
  }
  last_edges_.resize(last - first_ + 1);
  const Adjacency adjacency(edges, first_, last_edges_.size());

  std::vector<double> costs(last_edges_.size(), std::numeric_limits<double>::infinity());
  using Entry = std::pair<double, KeyframeId>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  for (const auto& [source, pose] : sources) queue.emplace(costs[source - first_] = 0, source);
  while (!queue.empty() && queue.top().second != target) {
    const auto [cost, keyframe] = queue.top();
    queue.pop();
    if (cost > costs[keyframe - first_]) continue;
    reached_.push_back(keyframe);
    for (const Relation* edge : adjacency.at(keyframe)) {
      const KeyframeId next = other_end(*edge, keyframe);
      if (const double further = cost + variance_of(*edge); further < costs[next - first_]) {
        last_edges_[next - first_] = edge;
        queue.emplace(costs[next - first_] = further, next);
      }
    }
  }
}

Paths::Path Paths::to(KeyframeId keyframe) const {
  Path path{{keyframe, keyframe}};
  while (const Relation* edge = last_edge(path.relation.parent)) {
    path.relation = chained(ending_at(*edge, path.relation.parent), path.relation);
    path.length += edge->parent_from_keyframe.translation().norm();
    path.edges.push_back(edge);
  }
  return path;
}

std::map<KeyframeId, Relation> Paths::relations() const {
  std::map<KeyframeId, Relation> all;
  for (const KeyframeId id : reached_) {
    const Relation* edge = last_edge(id);
    all.emplace(
        id, edge ? chained(all.at(other_end(*edge, id)), ending_at(*edge, id)) : Relation{id, id});
  }
  return all;
}

KeyframePoses Paths::poses(KeyframePoses sources) const {
  for (const KeyframeId id : reached_) {
    const Relation* edge = last_edge(id);
    if (edge == nullptr) continue;
    const Pose& step = edge->parent_from_keyframe;
    sources.emplace(
        id, sources.at(other_end(*edge, id)) * (edge->keyframe == id ? step : step.inverse()));
  }
  return sources;
}

}  // namespace sigmaslam
