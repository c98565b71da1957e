#include "tracking/look.h"

#include <Eigen/LU>
#include <algorithm>

namespace sigmaslam {
namespace {

constexpr double kBorder = 5;  // px

bool is_comparable(const Mat2& warp) {
  constexpr double kLargestZoom = 2.5;
  constexpr double kLargestStretch = 2.5;  // one way over the other
  const double area = warp.determinant();
  return area < kLargestZoom * kLargestZoom && area > 1 / (kLargestZoom * kLargestZoom) &&
         warp.squaredNorm() < (kLargestStretch + 1 / kLargestStretch) * area;
}

/// The index of the best score, if it is good and no other peak comes near it.
std::optional<std::size_t> clear_peak(const std::vector<double>& scores) {
  constexpr double kLeastScore = 0.7;
  constexpr double kLeastRatio = 1.5;  // of the rival's misfit to the best's
  const std::size_t best = std::ranges::max_element(scores) - scores.begin();
  if (scores[best] < kLeastScore) return std::nullopt;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const bool is_peak = (i == 0 || scores[i] > scores[i - 1]) &&
                         (i + 1 == scores.size() || scores[i] >= scores[i + 1]);
    // The margin allows for a true peak that lies between two steps.
    if (is_peak && i != best && 1 - scores[i] < kLeastRatio * (1 - scores[best]) + 0.03) {
      return std::nullopt;
    }
  }
  return best;
}

}  // namespace

Look::Look(const Pyramid& picture, const Viewpoint& host, const Vec2& pixel, const RayPoint& point)
    : patch_(picture, pixel) {
  constexpr double kSlantSigma = 1.5;  // the tangent of the angle to a surface that faces the host
  slant_information_ = Mat2::Identity() / (kSlantSigma * kSlantSigma);
  Mat<2, 3> jacobian = Mat<2, 3>::Identity();
  (void)host.project(point.axes.col(2), jacobian);
  tangent_from_host_ = (jacobian * point.axes.leftCols<2>()).inverse();
}

std::optional<Expectation> Look::expect(const Viewpoint& view, const RayPoint& point) const {
  Mat<2, 3> jacobian;
  const auto pixel = view.project(point.seen_from(view.centre), jacobian);
  if (!pixel || !view.camera->contains(*pixel, kBorder)) return std::nullopt;

  Expectation expected{*pixel, jacobian * point.seen_from_jacobian(view.centre)};
  const Vec2 parallax = point.inverse_distance * expected.by_point.col(2);
  const Mat2 spread = expected.by_point.leftCols<2>() + parallax * slant_.transpose();
  expected.pixel_from_tangent = spread;
  expected.warp = {spread * tangent_from_host_, parallax,
                   spread * slant_information_ * spread.transpose()};
  if (!is_comparable(expected.warp.target_from_host)) return std::nullopt;
  return expected;
}

std::optional<PatchMatch> Look::find(const Pyramid& picture, const Vec2& guess, int start_level,
                                     const Expectation& expected) const {
  constexpr double kLeastCorrelation = 0.85;
  auto match = patch_.align(picture, guess, start_level, expected.warp);
  if (match && match->correlation < kLeastCorrelation) match.reset();
  return match;
}

std::optional<PatchMatch> Look::search(const Pyramid& picture, const Viewpoint& view,
                                       RayPoint& point) const {
  constexpr int kLevel = 1;
  constexpr double kStep = 2;         // px
  constexpr double kNearest = 0.3;    // m
  constexpr double kLargestMiss = 3;  // px off the curve, which a poor calibration can cause
  std::vector<Vec2> pixels;
  std::vector<double> inverse_distances;
  RayPoint trial = point;
  for (trial.inverse_distance = 0; trial.inverse_distance < 1 / kNearest;) {
    Mat<2, 3> jacobian;
    const auto pixel = view.project(trial.seen_from(view.centre), jacobian);
    if (!pixel) break;
    if (view.camera->contains(*pixel, kBorder)) {
      pixels.push_back(*pixel);
      inverse_distances.push_back(trial.inverse_distance);
    }
    trial.inverse_distance +=
        kStep / std::max((jacobian * (trial.origin - view.centre)).norm(), kStep);
  }
  if (pixels.empty()) return std::nullopt;

  trial.inverse_distance = inverse_distances.front();
  auto expected = expect(view, trial);
  if (!expected) return std::nullopt;
  const auto best = clear_peak(patch_.correlations(picture, pixels, kLevel, expected->warp));
  if (!best) return std::nullopt;
  trial.inverse_distance = inverse_distances[*best];
  expected = expect(view, trial);
  if (!expected) return std::nullopt;
  auto match = find(picture, expected->pixel, 0, *expected);
  if (!match || (match->pixel - expected->pixel).norm() > kLargestMiss) return std::nullopt;
  const Vec2 along = expected->by_point.col(2);
  point.inverse_distance = trial.inverse_distance +
                           along.dot(match->pixel - expected->pixel) / (along.squaredNorm() + 1);
  return match;
}

void Look::learn_slant(const Expectation& expected, const PatchMatch& match) {
  // The host's noise is in every match, and surfaces bend: never become sure.
  constexpr double kDoubt = 0.1;
  const Mat2& spread = expected.pixel_from_tangent;
  slant_ += spread.transpose() * match.shear;
  slant_information_ = (spread.transpose() * match.shear_information.inverse() * spread +
                        kDoubt * kDoubt * Mat2::Identity())
                           .inverse();
}

}  // namespace sigmaslam
