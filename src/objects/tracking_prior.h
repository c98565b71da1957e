#pragma once

#include <algorithm>
#include <cmath>

#include "base/time.h"

namespace sigmaslam {

/// The chance that an object is detected in the next frame, by its recent matches. It is tracked,
/// perhaps hidden, or lost, as its last match's probability fades.
class TrackingPrior {
 public:
  void matched(double probability) {
    last_ = probability;
    mean_ += kMeanGain * (probability - mean_);
    hidden_ = 0;
  }

  /// It was not detected, and this share of it could not be seen.
  void missed(double hidden) { hidden_ = hidden; }

  /// Against those of a lost object.
  [[nodiscard]] double odds(Stamp since_match) const {
    const double level = last_ * std::exp(-to_seconds(since_match) / kFadingTime);
    if (level < kLostBelow) return 1;
    const double chance = level > kTrackedAbove ? std::lerp(level, mean_, kMeanShare)
                                                : std::lerp(level, 1 - hidden_, kSightShare);
    return std::min(chance, kSurest) / (1 - std::min(chance, kSurest));
  }

 private:
  static constexpr double kFadingTime = 0.5;  // s
  static constexpr double kTrackedAbove = 0.8;
  static constexpr double kLostBelow = 0.3;
  static constexpr double kMeanShare = 0.05;
  static constexpr double kSightShare = 0.3;
  static constexpr double kMeanGain = 0.1;
  static constexpr double kSurest = 0.9;

  double last_ = 0;
  double mean_ = 0.5;
  double hidden_ = 0;
};

}  // namespace sigmaslam
