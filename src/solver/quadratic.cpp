#include "solver/quadratic.h"

#include <Eigen/Cholesky>

namespace sigmaslam {

void Quadratic::grow(int count) {
  const int grown = size() + count;
  hessian.conservativeResizeLike(Eigen::MatrixXd::Zero(grown, grown));
  gradient.conservativeResizeLike(Eigen::VectorXd::Zero(grown));
}

void Quadratic::add(std::span<const int> indices, const Eigen::MatrixXd& jacobian,
                    const Eigen::VectorXd& error, const Eigen::MatrixXd& covariance) {
  const Eigen::MatrixXd weighted = covariance.llt().solve(jacobian);
  for (int j = 0; j < std::ssize(indices); ++j) {
    gradient[indices[j]] += weighted.col(j).dot(error);
    for (int i = j; i < std::ssize(indices); ++i) {
      hessian(indices[i], indices[j]) += weighted.col(j).dot(jacobian.col(i));
    }
  }
}

void Quadratic::recentre(const Eigen::VectorXd& step) {
  gradient.noalias() += hessian.selfadjointView<Eigen::Lower>() * step;
}

void Quadratic::marginalise(int first, int count) {
  const int after = size() - first - count;
  Eigen::MatrixXd coupling(count, first + after);
  coupling << hessian.block(first, 0, count, first),
      hessian.block(first + count, first, after, count).transpose();
  Eigen::MatrixXd own_gradient = gradient.segment(first, count);
  const Eigen::LLT<Eigen::MatrixXd> own(hessian.block(first, first, count, count));
  own.matrixL().solveInPlace(coupling);
  own.matrixL().solveInPlace(own_gradient);

  Quadratic rest;
  rest.grow(first + after);
  rest.hessian.topLeftCorner(first, first) = hessian.topLeftCorner(first, first);
  rest.hessian.bottomLeftCorner(after, first) = hessian.bottomLeftCorner(after, first);
  rest.hessian.bottomRightCorner(after, after) = hessian.bottomRightCorner(after, after);
  rest.gradient << gradient.head(first), gradient.tail(after);
  rest.hessian.selfadjointView<Eigen::Lower>().rankUpdate(coupling.transpose(), -1);
  rest.gradient -= coupling.transpose().lazyProduct(own_gradient);
  *this = std::move(rest);
}

}  // namespace sigmaslam
