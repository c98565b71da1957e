// Prints the graph scorer's training data (training/objects_scorer.py), one observation a line.
//   bench_objects_graphs SCENES

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>

#include "objects/bpda_mapper.h"
#include "objects_rows.h"

namespace sigmaslam {
namespace {

constexpr int kFirstSeed = 1000;  // above those that are measured on
constexpr std::size_t kMemory = 15;
constexpr double kEasyAbove = 0.98;
constexpr double kEasyWeight = 12;

/// A track stands for the true object that most of its last few observations were of.
class Identities {
 public:
  void add(ObjectId id, int source) {
    std::deque<int>& sources = sources_[id];
    sources.push_back(source);
    if (sources.size() > kMemory) sources.pop_front();
  }

  [[nodiscard]] bool is_of(ObjectId id, int source) {
    const std::deque<int>& sources = sources_[id];
    return source >= 0 && 2 * std::ranges::count(sources, source) > std::ssize(sources);
  }

 private:
  std::map<ObjectId, std::deque<int>> sources_;
};

std::string text_of(const PairGraph& graph, int node, bool is_right) {
  std::vector<std::string> heard;
  for (const auto& [to, from, features] : graph.edges) {
    if (to != node) continue;
    heard.push_back(fmt::format("[{:.3g},{:.3g}]", fmt::join(graph.nodes[from].features, ","),
                                fmt::join(features, ",")));
  }
  return fmt::format(R"({{"right":{},"log_odds":{:.4g},"features":[{:.3g}],"heard":[{}]}})",
                     is_right, graph.nodes[node].log_odds,
                     fmt::join(graph.nodes[node].features, ","), fmt::join(heard, ","));
}

/// Only observations with a choice to make. Most are easy. Only a few of those are printed, with a
/// weight to make up for it.
void print_graph(const PairGraph& graph, const Rows::Step& step, Identities& identities,
                 Random& random) {
  for (int observation = 0; observation < std::ssize(step.sources); ++observation) {
    std::vector<std::pair<int, bool>> pairs;
    double right = 0;
    double total = 0;
    for (int i = 0; i < std::ssize(graph.nodes); ++i) {
      const PairGraph::Node& node = graph.nodes[i];
      if (node.observation != observation) continue;
      pairs.emplace_back(i, identities.is_of(node.id, step.sources[observation]));
      total += std::exp(node.log_odds);
      if (pairs.back().second) right += std::exp(node.log_odds);
    }
    if (pairs.size() < 2 || right == 0) continue;
    const double weight = right / total > kEasyAbove ? kEasyWeight : 1;
    if (!random.chance(1 / weight)) continue;
    std::vector<std::string> texts;
    texts.reserve(pairs.size());
    for (const auto& [node, is_right] : pairs) texts.push_back(text_of(graph, node, is_right));
    fmt::println(R"({{"weight":{},"pairs":[{}]}})", weight, fmt::join(texts, ","));
  }
}

void print_scene(Rows::Looks looks, int seed) {
  BpdaMapper mapper({.graph_scorer = false});
  Identities identities;
  Random random(seed);
  Rows(looks, seed).play([&](const Rows::Step& step) {
    mapper.matcher().graph_watcher = [&](const PairGraph& graph) {
      print_graph(graph, step, identities, random);
    };
    mapper.move_anchors(step.corrected);
    const std::vector<Association> associations = mapper.update(step.frame);
    for (std::size_t i = 0; i < associations.size(); ++i) {
      if (const auto id = associations[i].id) identities.add(*id, step.sources[i]);
    }
  });
}

}  // namespace
}  // namespace sigmaslam

int main(int count, char** arguments) {
  using sigmaslam::Rows;
  const int scenes = count > 1 ? std::stoi(arguments[1]) : 1;
  for (int i = 0; i < scenes; ++i) {
    sigmaslam::print_scene(static_cast<Rows::Looks>(std::min(i % 5, 3)), sigmaslam::kFirstSeed + i);
  }
}
