#include "objects/graph_scorer.h"

#include <cmath>

namespace sigmaslam {
namespace {

constexpr int kWidth = 16;
constexpr float kMaxCorrection = 6;

using Hidden = Eigen::Matrix<float, kWidth, 1>;

constexpr auto kWeights = std::to_array<float>({
#include "objects/graph_scorer_weights.inc"
});

/// Its weights, column by column, and its biases start at `Start` in kWeights.
template <int Start, int Inputs, int Outputs>
struct Layer {
  static constexpr int kEnd = Start + (Inputs + 1) * Outputs;

  static Eigen::Matrix<float, Outputs, 1> apply(const Eigen::Matrix<float, Inputs, 1>& input) {
    using Column = Eigen::Map<const Eigen::Matrix<float, Outputs, 1>>;
    Eigen::Matrix<float, Outputs, 1> sum = Column(&kWeights[kEnd - Outputs]);
    for (int i = 0; i < Inputs; ++i) sum += input[i] * Column(&kWeights[Start + i * Outputs]);
    return sum;
  }
};

using Encode = Layer<0, PairGraph::kNodeFeatures, kWidth>;
using Listen = Layer<Encode::kEnd, kWidth, kWidth>;
using Speak = Layer<Listen::kEnd, kWidth, kWidth>;
using Relate = Layer<Speak::kEnd, PairGraph::kEdgeFeatures, kWidth>;
using Combine = Layer<Relate::kEnd, 3 * kWidth, kWidth>;
using Decide = Layer<Combine::kEnd, kWidth, 1>;
static_assert(Decide::kEnd == kWeights.size());

}  // namespace

std::vector<float> score_graph(const PairGraph& graph) {
  constexpr float kUsualEdges = 10;
  std::vector<Hidden> states;
  std::vector<Hidden> spoken;
  states.reserve(graph.nodes.size());
  spoken.reserve(graph.nodes.size());
  for (const PairGraph::Node& node : graph.nodes) {
    spoken.push_back(Speak::apply(states.emplace_back(Encode::apply(node.features).cwiseMax(0))));
  }
  std::vector<float> corrections;
  corrections.reserve(graph.nodes.size());
  auto edge = graph.edges.begin();
  for (int node = 0; node < std::ssize(states); ++node) {
    const Hidden listening = Listen::apply(states[node]);
    Hidden sum = Hidden::Zero();
    Hidden most = Hidden::Zero();
    for (; edge != graph.edges.end() && edge->to == node; ++edge) {
      const Hidden message =
          (listening + spoken[edge->from] + Relate::apply(edge->features)).cwiseMax(0);
      sum += message;
      most = most.cwiseMax(message);
    }
    Eigen::Matrix<float, 3 * kWidth, 1> heard;
    heard << states[node], sum / kUsualEdges, most;
    const float raw = Decide::apply(Combine::apply(heard).cwiseMax(0))[0];
    corrections.push_back(kMaxCorrection * std::tanh(raw / kMaxCorrection));
  }
  return corrections;
}

}  // namespace sigmaslam
