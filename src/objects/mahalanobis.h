#pragma once

#include <Eigen/LU>

#include "geometry/vectors.h"

namespace sigmaslam {

constexpr double kInlierGate = 16.3;  // 99.9% of chi-squared with 3 degrees of freedom

/// Squared, in sigmas.
inline double mahalanobis(const Vec3& residual, const Mat3& covariance) {
  return residual.dot(covariance.inverse() * residual);
}

}  // namespace sigmaslam
