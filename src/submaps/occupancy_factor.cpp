#include "submaps/occupancy_factor.h"

#include <Eigen/Eigenvalues>

#include "base/quantile.h"

namespace sigmaslam {
namespace {

constexpr std::size_t kLeastPoints = 40;
constexpr double kLeastFacing = 0.2;  // a cosine: a point does not match the back of a surface
constexpr int kMaxIterations = 12;
constexpr double kTukeyWidth = 4.685;  // standard deviations
constexpr double kSigmaPerMedian = 1.4826;
constexpr double kLeastScatter = 0.05;
// At first Tukey's loss reaches 1.5 cm or more. Any wider, and the far side of a thin object, which
// the map makes thicker, would pull.
constexpr double kFirstScatter = 0.12;
constexpr double kNormalNoise = 0.01;  // the variance of a normal's direction, rad^2

// Of a step, squared and in sigmas. Points that cross from cell to cell can keep it from the first.
constexpr double kNegligibleStep = 0.001;
constexpr double kTolerableStep = 0.05;

/// One row of equation 6, with its weight by equation 7.
struct Residual {
  Vec3 lever;  // from the origin of the points' frame, along the volume's axes
  Vec3 normal;
  double error = 0;  // m
  double sigma = 0;  // m
};

std::optional<Residual> residual_of(VolumeReader& reader, const SurfacePoint& point,
                                    const Pose& volume_from_points) {
  const Vec3 lever = volume_from_points.so3() * point.position;
  const auto surface = reader.nearest_surface(lever + volume_from_points.translation());
  if (!surface || surface->outward.dot(volume_from_points.so3() * point.outward) < kLeastFacing) {
    return std::nullopt;
  }
  return Residual{lever, surface->outward, surface->distance,
                  std::hypot(surface->sigma, point.sigma)};
}

/// The most certain points, taken in turn from the six ways that a surface can face: those of one
/// near wall alone would fix three axes of six.
std::vector<SurfacePoint> choose(VolumeReader& reader, std::span<const SurfacePoint> candidates,
                                 const Pose& volume_from_points, std::size_t count) {
  std::array<std::vector<std::pair<double, std::size_t>>, 6> by_facing;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const auto residual = residual_of(reader, candidates[i], volume_from_points);
    if (!residual) continue;
    int axis = 0;
    residual->normal.cwiseAbs().maxCoeff(&axis);
    by_facing[2 * axis + (residual->normal[axis] > 0 ? 1 : 0)].emplace_back(residual->sigma, i);
  }
  for (auto& group : by_facing) std::ranges::sort(group);
  std::vector<SurfacePoint> chosen;
  for (std::size_t rank = 0; rank < count; ++rank) {
    for (const auto& group : by_facing) {
      if (rank < group.size() && chosen.size() < count)
        chosen.push_back(candidates[group[rank].second]);
    }
  }
  return chosen;
}

/// The normal equations, solved along the directions that the surfaces really fix.
struct Linearisation {
  Vec6 step = Vec6::Zero();
  Mat6 information = Mat6::Zero();
};

Linearisation linearise(const std::vector<Residual>& residuals, double least_scatter) {
  std::vector<double> sizes;
  sizes.reserve(residuals.size());
  for (const Residual& each : residuals) sizes.push_back(std::abs(each.error) / each.sigma);
  Linearisation result;
  // Equation 7 gives sigmas no finer than a cell. The errors' own scatter sets their scale.
  const double scatter = std::max(kSigmaPerMedian * quantile(sizes, 0.5), least_scatter);
  const double width = kTukeyWidth * scatter;

  Mat6 hessian = Mat6::Zero();
  Vec6 gradient = Vec6::Zero();
  Vec3 centre = Vec3::Zero();
  double squares = 0;
  double total = 0;
  for (const Residual& each : residuals) {
    const double inside = std::max(0.0, 1 - std::pow(each.error / (each.sigma * width), 2));
    const double weight = std::pow(inside / each.sigma, 2);
    Vec6 row;
    row << each.normal, each.lever.cross(each.normal);
    hessian += weight * row * row.transpose();
    gradient += weight * each.error * row;
    centre += weight * each.lever;
    squares += weight * each.lever.squaredNorm();
    total += weight;
  }
  centre /= total;

  // In these coordinates, a shift of the points' centre and a turn about it by their spread, noisy
  // normals add the same to every direction, also to those along a flat wall.
  const double spread = std::sqrt(std::max(squares / total - centre.squaredNorm(), 1e-6));
  Mat6 delta_from_even = rigid_transport(-centre);
  delta_from_even.rightCols<3>() /= spread;
  Mat6 even_from_delta = rigid_transport(centre);
  even_from_delta.bottomRows<3>() *= spread;
  const Eigen::SelfAdjointEigenSolver<Mat6> modes(delta_from_even.transpose() * hessian *
                                                  delta_from_even);
  for (int i = 0; i < 6; ++i) {
    const double real = modes.eigenvalues()[i] - kNormalNoise * total;
    if (real <= 0) continue;
    const Vec6 direction = delta_from_even * modes.eigenvectors().col(i);
    const Vec6 measure = even_from_delta.transpose() * modes.eigenvectors().col(i);
    result.step -= direction * direction.dot(gradient) / modes.eigenvalues()[i];
    result.information += real / (scatter * scatter) * measure * measure.transpose();
  }
  return result;
}

}  // namespace

std::optional<Alignment> align(const Volume& volume, std::span<const SurfacePoint> candidates,
                               const Pose& guess, std::size_t max_points) {
  VolumeReader reader(volume);
  Pose pose = guess;
  std::vector<SurfacePoint> points;
  std::vector<Residual> residuals;
  for (int iteration = 1;; ++iteration) {
    // Once more after two steps, when the points that lay too far out have come near.
    if (iteration == 1 || iteration == 3) points = choose(reader, candidates, pose, max_points);
    residuals.clear();
    for (const SurfacePoint& point : points) {
      if (const auto residual = residual_of(reader, point, pose)) residuals.push_back(*residual);
    }
    if (residuals.size() < kLeastPoints) return std::nullopt;
    const Linearisation linear =
        linearise(residuals, iteration < 3 ? kFirstScatter : kLeastScatter);
    pose = perturb(pose, linear.step);
    const Mat6 information = linear.information / max_points;
    const double step = linear.step.dot(information * linear.step);
    const bool is_last = iteration == kMaxIterations;
    if (iteration > 3 && step < (is_last ? kTolerableStep : kNegligibleStep)) {
      return Alignment{pose, information};
    }
    if (is_last) return std::nullopt;
  }
}

}  // namespace sigmaslam
