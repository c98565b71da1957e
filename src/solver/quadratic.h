#pragma once

#include <Eigen/Core>
#include <span>

namespace sigmaslam {

/// A cost to second order about the current estimate. Only the lower triangle of the Hessian
/// counts.
struct Quadratic {
  Eigen::MatrixXd hessian;
  Eigen::VectorXd gradient;

  [[nodiscard]] int size() const { return static_cast<int>(gradient.size()); }

  /// Appends variables of which nothing is known.
  void grow(int count);

  /// Adds half of |error + jacobian * x|^2 under `covariance`. Column i of the Jacobian belongs to
  /// variable indices[i]; the indices rise.
  void add(std::span<const int> indices, const Eigen::MatrixXd& jacobian,
           const Eigen::VectorXd& error, const Eigen::MatrixXd& covariance);

  /// The estimate has moved by `step`.
  void recentre(const Eigen::VectorXd& step);

  /// Minimises over `count` variables from `first` on and removes them (the Schur complement).
  void marginalise(int first, int count);
};

}  // namespace sigmaslam
