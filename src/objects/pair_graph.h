#pragma once

#include <span>
#include <vector>

#include "objects/match.h"

namespace sigmaslam {

/// What the graph scorer sees of one frame. A node is a pair of an observation and a candidate. It
/// hears from the likeliest pairs of the observations next to its own: if the poses have drifted,
/// the right pairs are all off by the same vector.
struct PairGraph {
  static constexpr int kNodeFeatures = 10;
  static constexpr int kEdgeFeatures = 4;

  struct Node {
    int observation = 0;
    ObjectId id = 0;
    float log_odds = 0;  // against "new or clutter", with the other observations' claims
    Eigen::Matrix<float, kNodeFeatures, 1> features;
  };

  struct Edge {
    int to = 0;
    int from = 0;
    Eigen::Matrix<float, kEdgeFeatures, 1> features;
  };

  std::vector<Node> nodes;  // in the order of the matches and their candidates
  std::vector<Edge> edges;  // in the order of `to`
};

/// The matches must have been weighed.
PairGraph graph_of(std::span<const ObjectMatch> matches, Stamp stamp);

}  // namespace sigmaslam
