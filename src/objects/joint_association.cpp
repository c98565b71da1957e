#include "objects/joint_association.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace sigmaslam {
namespace {

constexpr int kMaxIterations = 50;
constexpr double kTolerance = 1e-3;

/// Each pairing's message is 1 / (1 + the claims of its rivals for the same `owner`).
void pass(std::span<const Pairing> pairings, int Pairing::* owner, const std::vector<double>& in,
          std::vector<double>& claims, std::vector<double>& out) {
  std::ranges::fill(claims, 0);
  for (std::size_t i = 0; i < in.size(); ++i)
    claims[pairings[i].*owner] += pairings[i].odds * in[i];
  for (std::size_t i = 0; i < in.size(); ++i) {
    out[i] = 1 / (1 + std::max(0.0, claims[pairings[i].*owner] - pairings[i].odds * in[i]));
  }
}

}  // namespace

void weigh_jointly(std::span<Pairing> pairings) {
  int owners = 0;
  for (const Pairing& pairing : pairings) {
    owners = std::max({owners, pairing.observation + 1, pairing.object + 1});
  }
  std::vector<double> claims(owners);
  std::vector<double> object_free(pairings.size(), 1);
  std::vector<double> observation_free(pairings.size());
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    pass(pairings, &Pairing::observation, object_free, claims, observation_free);
    double change = 0;
    for (std::size_t i = 0; i < pairings.size(); ++i) {
      const double odds = pairings[i].odds * object_free[i] * observation_free[i];
      const double probability = odds / (1 + odds);
      change = std::max(change, std::abs(probability - pairings[i].probability));
      pairings[i].probability = probability;
    }
    if (change < kTolerance) break;
    pass(pairings, &Pairing::object, observation_free, claims, object_free);
  }
}

}  // namespace sigmaslam
