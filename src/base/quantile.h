#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>

namespace sigmaslam {

/// The value with `share` (0 to under 1) of the others below it. Reorders them; needs at least one.
template <class Values>
auto quantile(Values& values, double share) {
  const auto nth =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

}  // namespace sigmaslam
