#pragma once

#include <array>
#include <utility>

#include "geometry/vectors.h"
#include "volume/chunk.h"

namespace sigmaslam {

/// The value and the gradient at `position` in a unit cube, from its corners' values, x fastest.
inline std::pair<double, Vec3> trilinear(const std::array<double, 8>& corners,
                                         const Eigen::Array3d& position) {
  double value = 0;
  Eigen::Array3d gradient = Eigen::Array3d::Zero();
  for (int corner = 0; corner < 8; ++corner) {
    const Index3 step = unflatten(corner, 1);
    const Eigen::Array3d share = (step == 1).select(position, 1 - position);
    const Eigen::Array3d others(share.y() * share.z(), share.x() * share.z(),
                                share.x() * share.y());
    value += corners[corner] * share.prod();
    gradient += corners[corner] * others * (2 * step - 1).cast<double>();
  }
  return {value, gradient};
}

}  // namespace sigmaslam
