#pragma once

#include <numbers>
#include <vector>

#include "base/quantile.h"

namespace sigmaslam::check {

constexpr double kDegree = std::numbers::pi / 180;

/// There must be a value.
inline double quantile(std::vector<double> values, double share) {
  return sigmaslam::quantile(values, share);
}

inline double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

}  // namespace sigmaslam::check
