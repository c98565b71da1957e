#include "objects/pair_graph.h"

#include <algorithm>
#include <cmath>

namespace sigmaslam {
namespace {

constexpr std::size_t kNeighbours = 5;
constexpr std::size_t kPairsHeard = 2;  // of each neighbour
constexpr double kLeastProbability = 1e-7;
constexpr double kLength = 0.15;  // m

/// From 0 to 1, and a half at `scale`.
double squash(double value, double scale) { return value / (value + scale); }

PairGraph::Node node_of(int observation, const ObjectMatch& match,
                        const ObjectMatch::Candidate& candidate, Stamp stamp) {
  const ObjectLandmark& landmark = candidate.track->landmark();
  const double log_odds = std::log(std::max(candidate.probability, kLeastProbability) /
                                   std::max(1 - match.known(), kLeastProbability));
  const Mat<PairGraph::kNodeFeatures, 1> features{
      log_odds / 10,
      candidate.probability,
      candidate.look_log_ratio / 3,
      candidate.inlier_share(),
      squash(candidate.likelihood.label_ratio, 1),
      squash(candidate.likelihood.gap.norm(), kLength),
      squash(candidate.likelihood.drift, kLength),
      squash(to_seconds(stamp - landmark.last_stamp), 1),
      squash(landmark.observations, 5),
      match.observation->surface ? (match.observation->surface->is_cut() ? 1.0 : 0.0) : -1.0};
  return {observation, landmark.id, static_cast<float>(log_odds), features.cast<float>()};
}

using Neighbour = std::pair<double, int>;  // the squared distance, and the observation

void find_neighbours(std::span<const ObjectMatch> matches, int own,
                     std::vector<Neighbour>& nearest) {
  nearest.clear();
  for (int other = 0; other < std::ssize(matches); ++other) {
    const Neighbour next{(matches[other].fix.position - matches[own].fix.position).squaredNorm(),
                         other};
    if (other == own || matches[other].candidates.empty()) continue;
    if (nearest.size() == kNeighbours) {
      if (nearest.back() < next) continue;
      nearest.pop_back();
    }
    nearest.insert(std::ranges::upper_bound(nearest, next), next);
  }
}

Eigen::Vector4f edge_features(const ObjectMatch::Candidate& own,
                              const ObjectMatch::Candidate& other, double distance) {
  const double disagreement = (own.likelihood.gap - other.likelihood.gap).norm();
  return Eigen::Vector4d(squash(disagreement, kLength),
                         squash(disagreement, own.likelihood.gap.norm() + 0.1 * kLength),
                         squash(distance, 1), own.track == other.track ? 1 : 0)
      .cast<float>();
}

}  // namespace

PairGraph graph_of(std::span<const ObjectMatch> matches, Stamp stamp) {
  PairGraph graph;
  std::vector<int> first_node;
  for (int i = 0; i < std::ssize(matches); ++i) {
    first_node.push_back(static_cast<int>(graph.nodes.size()));
    for (const ObjectMatch::Candidate& candidate : matches[i].candidates) {
      graph.nodes.push_back(node_of(i, matches[i], candidate, stamp));
    }
  }
  graph.edges.reserve(graph.nodes.size() * kNeighbours * kPairsHeard);
  std::vector<Neighbour> neighbours;
  for (int i = 0; i < std::ssize(matches); ++i) {
    find_neighbours(matches, i, neighbours);
    int to = first_node[i];
    for (const ObjectMatch::Candidate& own : matches[i].candidates) {
      for (const auto& [squared_distance, k] : neighbours) {
        const int heard = static_cast<int>(std::min(matches[k].candidates.size(), kPairsHeard));
        for (int j = 0; j < heard; ++j) {
          graph.edges.push_back(
              {to, first_node[k] + j,
               edge_features(own, matches[k].candidates[j], std::sqrt(squared_distance))});
        }
      }
      ++to;
    }
  }
  return graph;
}

}  // namespace sigmaslam
