#include "graph/optimisation.h"

#include <ceres/loss_function.h>
#include <ceres/manifold.h>
#include <ceres/problem.h>
#include <ceres/sized_cost_function.h>
#include <ceres/solver.h>

#include <Eigen/Cholesky>

namespace sigmaslam {
namespace {

/// Its parameters are the deltas of two poses from where they start.
class RelationCost : public ceres::SizedCostFunction<6, 6, 6> {
 public:
  RelationCost(const Relation& relation, const std::vector<Pose>& starts)
      : relation_(relation),
        starts_(starts),
        whitener_(relation.covariance.llt().matrixL().solve(Mat6::Identity())) {}

  bool Evaluate(const double* const* deltas, double* residuals, double** jacobians) const override {
    const std::array<Vec6, 2> delta{Vec6(deltas[0]), Vec6(deltas[1])};
    const RelationError term(relation_, perturb(starts_[relation_.parent], delta[0]),
                             perturb(starts_[relation_.keyframe], delta[1]));
    Vec6::Map(residuals) = whitener_ * term.error;
    for (int end = 0; end < 2 && jacobians != nullptr; ++end) {
      if (jacobians[end] == nullptr) continue;
      Mat6 jacobian = whitener_ * (end == 0 ? term.by_parent : term.by_keyframe);
      jacobian.rightCols<3>().applyOnTheRight(right_jacobian(-delta[end].tail<3>()));
      Mat6::Map(jacobians[end]) = jacobian.transpose();  // Ceres goes by rows
    }
    return true;
  }

 private:
  const Relation& relation_;
  const std::vector<Pose>& starts_;
  Mat6 whitener_;
};

}  // namespace

void optimise_poses(std::span<const Relation> links, std::span<const Relation> loops,
                    KeyframeId gauge, bool keep_tilt, std::vector<Pose>& poses) {
  constexpr double kLossWidth = 4;  // sigmas
  std::vector<Vec6> deltas(poses.size(), Vec6::Zero());
  // The convex loss first: the other would give up on a loop that merely starts far out.
  ceres::LossFunctionWrapper loss(new ceres::HuberLoss(kLossWidth), ceres::TAKE_OWNERSHIP);
  ceres::SubsetManifold level(6, {3, 4});
  ceres::Problem problem({.loss_function_ownership = ceres::DO_NOT_TAKE_OWNERSHIP,
                          .manifold_ownership = ceres::DO_NOT_TAKE_OWNERSHIP});
  const auto add = [&](const Relation& edge, ceres::LossFunction* edge_loss) {
    problem.AddResidualBlock(new RelationCost(edge, poses), edge_loss, deltas[edge.parent].data(),
                             deltas[edge.keyframe].data());
  };
  for (const Relation& link : links) add(link, nullptr);
  for (const Relation& loop : loops) add(loop, &loss);
  for (Vec6& delta : deltas) {
    if (keep_tilt && problem.HasParameterBlock(delta.data())) {
      problem.SetManifold(delta.data(), &level);
    }
  }
  problem.SetParameterBlockConstant(deltas[gauge].data());

  ceres::Solver::Options options;
  options.linear_solver_type = ceres::SPARSE_NORMAL_CHOLESKY;
  options.sparse_linear_algebra_library_type = ceres::EIGEN_SPARSE;  // it starts no threads
  options.num_threads = 1;
  options.max_num_iterations = 15;
  options.function_tolerance = 1e-3;
  options.initial_trust_region_radius = 1e12;  // damping would hold back a long chain's bending
  options.logging_type = ceres::SILENT;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
  loss.Reset(new ceres::CauchyLoss(kLossWidth), ceres::TAKE_OWNERSHIP);
  ceres::Solve(options, &problem, &summary);
  for (std::size_t id = 0; id < poses.size(); ++id) poses[id] = perturb(poses[id], deltas[id]);
}

}  // namespace sigmaslam
