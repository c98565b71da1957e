#pragma once

#include <vector>

#include "objects/pair_graph.h"

namespace sigmaslam {

/// For each node, what to add to its log-odds. training/objects_scorer.py holds the same network,
/// and writes its weights.
std::vector<float> score_graph(const PairGraph& graph);

}  // namespace sigmaslam
