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
  RelationCost(const Relation& relation, const Mat6& whitener, const KeyframePoses& starts)
      : relation_(relation),
        starts_{starts.at(relation.parent), starts.at(relation.keyframe)},
        whitener_(whitener) {}

  bool Evaluate(const double* const* deltas, double* residuals, double** jacobians) const override {
    const std::array<Vec6, 2> delta{Vec6(deltas[0]), Vec6(deltas[1])};
    const RelationError term(relation_, perturb(starts_[0], delta[0]),
                             perturb(starts_[1], delta[1]));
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
  Relation relation_;
  std::array<Pose, 2> starts_;
  Mat6 whitener_;
};

Mat6 whitener_of(const Relation& edge) {
  return edge.covariance.llt().matrixL().solve(Mat6::Identity());
}

double solve(ceres::Problem& problem) {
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
  return 2 * summary.final_cost;
}

}  // namespace

std::vector<const Relation*> FitEdges::relations() const {
  std::vector<const Relation*> all;
  all.reserve(links.size() + loops.size());
  for (const Relation& link : links) all.push_back(&link);
  for (const Relation& loop : loops) all.push_back(&loop);
  return all;
}

double optimise_poses(const FitEdges& edges, KeyframeId first_free, bool keep_tilt,
                      KeyframePoses& poses) {
  constexpr double kLossWidth = 4;  // sigmas
  // Ceres orders blocks by address, so they lie in one array: then every run sums alike.
  const KeyframeId first = poses.begin()->first;
  std::vector<Vec6> deltas(poses.rbegin()->first - first + 1, Vec6::Zero());
  const auto delta_of = [&](KeyframeId id) { return deltas[id - first].data(); };
  // The convex loss first: the other would give up on a loop that merely starts far out.
  ceres::LossFunctionWrapper loss(new ceres::HuberLoss(kLossWidth), ceres::TAKE_OWNERSHIP);
  ceres::CauchyLoss constraint_loss(Constraint::kCauchyScale);
  ceres::SubsetManifold level(6, {3, 4});
  ceres::Problem problem({.loss_function_ownership = ceres::DO_NOT_TAKE_OWNERSHIP,
                          .manifold_ownership = ceres::DO_NOT_TAKE_OWNERSHIP});
  const auto add = [&](const Relation& edge, const Mat6& whitener, ceres::LossFunction* edge_loss) {
    problem.AddResidualBlock(new RelationCost(edge, whitener, poses), edge_loss,
                             delta_of(edge.parent), delta_of(edge.keyframe));
  };
  for (const Relation& link : edges.links) add(link, whitener_of(link), nullptr);
  for (const Relation& loop : edges.loops) add(loop, whitener_of(loop), &loss);
  for (const Constraint& edge : edges.constraints) {
    add({edge.keyframe, edge.anchor, edge.anchor_from_keyframe}, edge.whitener(), &constraint_loss);
  }
  for (const auto& [id, pose] : poses) {
    if (!problem.HasParameterBlock(delta_of(id))) continue;
    if (keep_tilt) problem.SetManifold(delta_of(id), &level);
    if (id < first_free) problem.SetParameterBlockConstant(delta_of(id));
  }

  solve(problem);
  loss.Reset(new ceres::CauchyLoss(kLossWidth), ceres::TAKE_OWNERSHIP);
  const double left = solve(problem);
  for (auto& [id, pose] : poses) {
    if (const Vec6& delta = deltas[id - first]; delta != Vec6::Zero()) pose = perturb(pose, delta);
  }
  return left;
}

}  // namespace sigmaslam
