#include "objects/class_belief.h"

#include <algorithm>
#include <cmath>

namespace sigmaslam {
namespace {

constexpr double kConfusion = 0.1;  // the share of labels that are wrong
constexpr double kLogOddsPerVote = 2.5;
// A detector repeats its mistakes, so many votes say no more than this many.
constexpr double kIndependentVotes = 3;

}  // namespace

void ClassBelief::add(const std::string& label, double score) {
  votes_[label] += score;
  refresh();
}

void ClassBelief::absorb(const ClassBelief& other) {
  for (const auto& [label, votes] : other.votes_) votes_[label] += votes;
  refresh();
}

double ClassBelief::label_ratio(const std::string& label, int classes) const {
  const auto found = probabilities_.find(label);
  const double probability = found == probabilities_.end() ? 0 : found->second;
  return classes * std::lerp(kConfusion / (classes - 1), 1 - kConfusion, probability);
}

void ClassBelief::refresh() {
  double total = 0;
  for (const auto& [label, votes] : votes_) total += votes;
  const double weight = kLogOddsPerVote * kIndependentVotes / std::max(total, kIndependentVotes);
  double sum = 0;
  for (const auto& [label, votes] : votes_) sum += probabilities_[label] = std::exp(weight * votes);
  for (auto& [label, probability] : probabilities_) probability /= sum;
  likeliest_ = std::ranges::max_element(votes_, {}, [](const auto& v) { return v.second; })->first;
}

}  // namespace sigmaslam
