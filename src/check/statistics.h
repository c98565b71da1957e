#pragma once

#include <algorithm>
#include <numbers>
#include <vector>

namespace sigmaslam::check {

constexpr double kDegree = std::numbers::pi / 180;

/// There must be a value.
inline double quantile(std::vector<double> values, double share) {
  const auto at =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, at);
  return *at;
}

inline double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

}  // namespace sigmaslam::check
