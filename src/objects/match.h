#pragma once

#include <optional>
#include <vector>

#include "objects/track.h"

namespace sigmaslam {

/// One observation, and the objects that it may be of.
struct ObjectMatch {
  struct Candidate {
    Track* track = nullptr;
    Track::Likelihood likelihood;
    double odds = 0;  // against "new or clutter"
    std::optional<double> strangeness;
    double look_log_ratio = 0;
    double probability = 0;

    [[nodiscard]] ObjectId id() const { return track->landmark().id; }
    [[nodiscard]] double inlier_share() const {
      return likelihood.inlier / (likelihood.inlier + likelihood.outlier);
    }
  };

  const Observation* observation = nullptr;
  Fix fix;
  LookVector look;
  std::vector<Candidate> candidates;  // likeliest first
  const Candidate* chosen = nullptr;
  bool is_new = false;  // if neither this nor chosen, it is too ambiguous to use

  /// The probability that it is of some object in the map.
  [[nodiscard]] double known() const {
    double sum = 0;
    for (const Candidate& candidate : candidates) sum += candidate.probability;
    return sum;
  }
};

}  // namespace sigmaslam
