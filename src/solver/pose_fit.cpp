#include "solver/pose_fit.h"

#include <Eigen/LU>
#include <algorithm>

#include "base/quantile.h"
#include "solver/view_residual.h"

namespace sigmaslam {
namespace {

constexpr double kUnseen = 1e12;

struct Term {
  double squared_error = kUnseen;
  Vec2 error = Vec2::Zero();
  Mat<2, 6> jacobian = Mat<2, 6>::Zero();
};

Term linearise(const Viewpoint& view, const Vec3& imu_position, const PointMatch& match) {
  const auto residual = view_residual(view, match.landmark->point, match.measurement);
  if (!residual) return {};
  const Mat2 widen =
      whitener_of(Mat2::Identity() +
                  residual->by_point * match.landmark->covariance * residual->by_point.transpose());
  const Vec2 error = widen * residual->error;
  return {error.squaredNorm(), error,
          widen * residual->by_camera * rigid_transport(view.centre - imu_position)};
}

double lower_third(const std::vector<Term>& terms) {
  std::vector<double> errors(terms.size());
  std::ranges::transform(terms, errors.begin(), &Term::squared_error);
  return quantile(errors, 1.0 / 3);
}

}  // namespace

PoseFit fit_pose(const Mounting& mounting, const UncertainPose& prior,
                 std::span<const PointMatch> matches, const Pose& start) {
  if (matches.empty()) return {prior};
  constexpr int kIterations = 12;
  const Mat6 prior_information = prior.covariance.inverse();
  PoseFit fit{{start}};
  Pose& pose = fit.pose.world_from_imu;
  std::vector<Term> terms(matches.size());
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    const std::vector<Viewpoint> views = mounting.viewpoints(pose);
    std::ranges::transform(matches, terms.begin(), [&](const PointMatch& match) {
      return linearise(views[match.measurement.camera], pose.translation(), match);
    });
    // Far from the answer every error is large, so the loss narrows as the errors do.
    const double scale = std::max(kCauchyScale, 1.5 * std::sqrt(lower_third(terms)));
    Mat6 information = prior_information;
    Vec6 gradient = prior_information * difference(pose, prior.world_from_imu);
    for (const Term& term : terms) {
      const Mat<6, 2> weighted =
          cauchy_weight(term.squared_error, scale) * term.jacobian.transpose();
      information.noalias() += weighted * term.jacobian;
      gradient.noalias() += weighted * term.error;
    }
    fit.pose.covariance = information.inverse();
    const Vec6 step = -fit.pose.covariance * gradient;
    pose = perturb(pose, step);
    if (-step.dot(gradient) < 0.5) break;  // well within one sigma
  }
  for (const Term& term : terms) fit.inliers.push_back(term.squared_error < kOutlierSquaredError);
  fit.inlier_count = static_cast<int>(std::ranges::count(fit.inliers, true));
  return fit;
}

std::vector<double> squared_errors(const Mounting& mounting, std::span<const PointMatch> matches,
                                   const Pose& world_from_imu) {
  const std::vector<Viewpoint> views = mounting.viewpoints(world_from_imu);
  std::vector<double> errors(matches.size());
  std::ranges::transform(matches, errors.begin(), [&](const PointMatch& match) {
    return linearise(views[match.measurement.camera], world_from_imu.translation(), match)
        .squared_error;
  });
  return errors;
}

}  // namespace sigmaslam
