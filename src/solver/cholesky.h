#pragma once

#include <Eigen/Core>

namespace sigmaslam {

/// Replaces the lower triangle of a symmetric matrix by its Cholesky factor, and leaves the rest
/// undefined. False if the matrix is not positive definite. Several times as fast as Eigen's at
/// baseline compiler flags.
[[nodiscard]] bool factorise(Eigen::MatrixXd& matrix);

/// Solves factor * factor^T * x = b.
Eigen::VectorXd solve_factorised(const Eigen::MatrixXd& factor, Eigen::VectorXd b);

/// The covariance of jacobian * x, where factor * factor^T is the information of x.
Eigen::MatrixXd covariance_of(const Eigen::MatrixXd& factor, const Eigen::MatrixXd& jacobian);

}  // namespace sigmaslam
