#include "adjustment/terms.h"

#include <Eigen/Cholesky>

#include "solver/view_residual.h"

namespace sigmaslam::adjustment {
namespace {

Eigen::MatrixXd whitener_for(const Eigen::MatrixXd& covariance) {
  return covariance.llt().matrixL().solve(
      Eigen::MatrixXd::Identity(covariance.rows(), covariance.cols()));
}

/// Ceres wants rows contiguous, and passes null for what it does not need.
template <class Matrix>
void give(const Matrix& matrix, double* target) {
  if (target == nullptr) return;
  Eigen::Map<Mat<Matrix::ColsAtCompileTime, Matrix::RowsAtCompileTime>>{target} =
      matrix.transpose();
}

}  // namespace

void StateNode::update() {
  now = start;
  now.apply(step);
  now.update_views(*mounting);
}

bool ViewTerm::Evaluate(const double* const* /*parameters*/, double* residuals,
                        double** jacobians) const {
  const Keyframe::View& view = state_.now.views[measurement_.camera];
  // Out of sight it costs as much as an outlier, so that leaving the view is no way out.
  const ViewResidual residual = view_residual(view.viewpoint, point_.now, measurement_)
                                    .value_or(ViewResidual{Vec2(kOutlierSquaredError, 0),
                                                           Mat<2, 6>::Zero(), Mat<2, 3>::Zero()});
  give(residual.error, residuals);
  if (jacobians == nullptr) return true;
  give(residual.by_point, jacobians[0]);
  give(Mat<2, 6>(residual.by_camera * view.chain.leftCols<6>()), jacobians[1]);
  give(Mat<2, 6>(residual.by_camera * view.chain.middleCols<6>(6)), jacobians[2]);
  return true;
}

ImuTerm::ImuTerm(const StateNode& from, const StateNode& to, double accel_doubt)
    : from_(from), to_(to), whitener_(whitener_for(to.start.motion->covariance())) {
  whitener_.middleCols<3>(NavState::kPosition) /= accel_doubt;
  whitener_.middleCols<3>(NavState::kVelocity) /= accel_doubt;
}

bool ImuTerm::Evaluate(const double* const* parameters, double* residuals,
                       double** jacobians) const {
  const Eigen::Map<const Vec6> correction(parameters[4]);
  const auto corrected = [imu_from_true_imu = perturb(Pose(), correction)](NavState state) {
    state.world_from_imu *= imu_from_true_imu;
    return state;
  };
  const auto term =
      to_.start.motion->residual(corrected(from_.now.state), corrected(to_.now.state));
  give(Vec15(whitener_.lazyProduct(term.error)), residuals);
  if (jacobians == nullptr) return true;
  Mat<15, 6> by_correction = Mat<15, 6>::Zero();
  const auto give_both = [&](const Mat15& by_true_delta, const StateNode& node, double** blocks) {
    Mat15 by_delta = whitener_.lazyProduct(by_true_delta);
    const Mat3 rotation = node.now.state.world_from_imu.rotationMatrix();
    by_correction.leftCols<3>() += by_delta.leftCols<3>() * rotation;
    by_correction.rightCols<3>() +=
        by_delta.middleCols<3>(3) * Mat3(rotation * right_jacobian(-correction.tail<3>()));
    by_delta.middleCols<3>(3) -= by_delta.leftCols<3>() * skew(rotation * correction.head<3>());
    const Mat15 by_step = by_delta.lazyProduct(node.now.delta_by_step());
    give(by_step.leftCols<6>(), blocks[0]);
    give(by_step.rightCols<9>(), blocks[1]);
  };
  give_both(term.by_from, from_, jacobians);
  give_both(term.by_to, to_, jacobians + 2);
  give(by_correction, jacobians[4]);
  return true;
}

LinkTerm::LinkTerm(const StateNode& parent, const StateNode& keyframe, const KeyframeLink& link,
                   double sigma_factor)
    : parent_(parent),
      keyframe_(keyframe),
      parent_from_keyframe_(link.parent_from_keyframe),
      whitener_(whitener_for(link.covariance) / sigma_factor) {}

LinkTerm::LinkTerm(const StateNode& anchor, const StateNode& keyframe, const Constraint& constraint)
    : parent_(anchor),
      keyframe_(keyframe),
      parent_from_keyframe_(constraint.anchor_from_keyframe),
      whitener_(constraint.whitener()) {}

bool LinkTerm::Evaluate(const double* const* /*parameters*/, double* residuals,
                        double** jacobians) const {
  const RelativePose relative(parent_.now, keyframe_.now, *parent_.mounting, *keyframe_.mounting);
  const Vec6 error = difference(relative.parent_from_keyframe, parent_from_keyframe_);
  give(Vec6(whitener_ * error), residuals);
  if (jacobians == nullptr) return true;
  Mat6 by_delta = whitener_;
  by_delta.rightCols<3>() = whitener_.rightCols<3>() * right_jacobian_inverse(-error.tail<3>());
  give(Mat6(by_delta * relative.by_parent), jacobians[0]);
  give(Mat6(by_delta * relative.by_keyframe), jacobians[1]);
  return true;
}

}  // namespace sigmaslam::adjustment
