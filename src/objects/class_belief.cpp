#include "objects/class_belief.h"

#include <algorithm>
#include <cmath>

namespace sigmaslam {
namespace {

constexpr double kConfusion = 0.1;  // the share of labels that are wrong
constexpr double kLogOddsPerVote = 2.5;
// A detector repeats its mistakes, so many votes say no more than this many.
constexpr double kIndependentVotes = 3;
constexpr double kLeastScore = 0.02;  // of a class other than the label

/// Visits the label, and each other class that the detector thought of.
template <class Visit>
void for_each_score(const Observation& observation, Visit visit) {
  visit(observation.class_name, observation.score);
  for (const auto& [label, score] : observation.class_scores) {
    if (score >= kLeastScore && label != observation.class_name) visit(label, score);
  }
}

}  // namespace

void ClassBelief::add(const Observation& observation) {
  for_each_score(observation,
                 [&](const std::string& label, double score) { votes_[label] += score; });
  refresh();
}

void ClassBelief::add(const Votes& votes, double weight) {
  for (const auto& [label, count] : votes) votes_[label] += weight * count;
  refresh();
}

double ClassBelief::label_ratio(const Observation& observation, int classes) const {
  double agreement = 0;
  double total = 0;
  for_each_score(observation, [&](const std::string& label, double score) {
    const double weight = std::max(score, kLeastScore);
    const auto found = probabilities_.find(label);
    if (found != probabilities_.end()) agreement += weight * found->second;
    total += weight;
  });
  return classes * std::lerp(kConfusion / (classes - 1), 1 - kConfusion, agreement / total);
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
