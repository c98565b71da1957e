#pragma once

#include <optional>
#include <vector>

#include "geometry/vectors.h"

namespace sigmaslam {

/// The depth that stands for a box.
struct RobustDepth {
  double depth = 0;        // m (equation 7)
  double mad = 0;          // m (equation 5)
  double valid_ratio = 0;  // samples kept, over all samples

  /// Along the camera's axes (equations 9 and 10).
  [[nodiscard]] Mat3 covariance() const;
};

/// Equations 4 to 7. Samples that are not in (0, max_depth] are invalid. Nothing if all are.
std::optional<RobustDepth> robust_depth(std::vector<double> samples, double max_depth);

/// The value below which `share` of the values lie, interpolated. Reorders them.
double quantile(std::vector<double>& values, double share);

}  // namespace sigmaslam
