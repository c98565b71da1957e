#pragma once

#include <span>

namespace sigmaslam {

/// That one observation is of one object.
struct Pairing {
  int observation = 0;
  int object = 0;
  double odds = 0;  // against the observation being new or clutter and the object being missed
  double probability = 0;
};

/// Fills in each pairing's probability, given that an observation is of one object at most and an
/// object gives one observation at most. It uses belief propagation, which always converges here
/// and is exact where the pairings form no cycle. Indices count from 0.
void weigh_jointly(std::span<Pairing> pairings);

}  // namespace sigmaslam
