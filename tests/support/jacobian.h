#pragma once

#include <gtest/gtest.h>

#include <Eigen/Core>

namespace sigmaslam::test {

/// Compares `analytic` with central differences of `function(delta)` at delta = 0.
template <int Inputs, class Function>
testing::AssertionResult is_jacobian(const Eigen::MatrixXd& analytic, Function function,
                                     double tolerance = 1e-6) {
  constexpr double kStep = 1e-6;
  using Delta = Eigen::Matrix<double, Inputs, 1>;
  Eigen::MatrixXd numeric(analytic.rows(), Inputs);
  for (int i = 0; i < Inputs; ++i) {
    const Delta forward = kStep * Delta::Unit(i);
    const Delta backward = -forward;
    numeric.col(i) = (function(forward) - function(backward)) / (2 * kStep);
  }
  if ((analytic - numeric).norm() <= tolerance * (1 + numeric.norm())) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "analytic:\n" << analytic << "\nnumeric:\n" << numeric;
}

}  // namespace sigmaslam::test
