#include "places/pose_consensus.h"

#include <Eigen/LU>
#include <optional>

#include "base/random.h"

namespace sigmaslam {
namespace {

using Triple = std::array<const PointOnRay*, 3>;

/// The frame that has a triangle's first corner as its origin and the second on its x axis.
Pose frame_of(const Mat3& corners) {
  const Vec3 x = (corners.col(1) - corners.col(0)).normalized();
  const Vec3 z = x.cross(corners.col(2) - corners.col(0)).normalized();
  Mat3 axes;
  axes << x, z.cross(x), z;
  return {Eigen::Quaterniond(axes).normalized(), corners.col(0)};
}

/// Slides three points along their rays until they form the old triangle, by Newton's method.
/// A place is only recognised from near where it was seen, so the old ranges lead to the right
/// root.
std::optional<Pose> solve_three_points(const Triple& triple) {
  constexpr int kIterations = 10;
  constexpr double kTolerance = 1e-3;  // of the ranges
  Mat3 old_corners;
  Vec3 ranges;
  for (int i = 0; i < 3; ++i) {
    old_corners.col(i) = triple[i]->point;
    ranges[i] = triple[i]->old_range;
  }
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    Mat3 corners;
    for (int i = 0; i < 3; ++i) {
      corners.col(i) = triple[i]->origin + ranges[i] * triple[i]->direction;
    }
    Vec3 errors;
    Mat3 jacobian = Mat3::Zero();
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3;
      const Vec3 side = corners.col(i) - corners.col(j);
      errors[i] = side.squaredNorm() - (old_corners.col(i) - old_corners.col(j)).squaredNorm();
      jacobian(i, i) = 2 * side.dot(triple[i]->direction);
      jacobian(i, j) = -2 * side.dot(triple[j]->direction);
    }
    const Vec3 step = -jacobian.inverse() * errors;
    ranges += step;
    if (!(ranges.array() > 0).all()) break;  // NaN too
    if (step.norm() < kTolerance * ranges.norm()) {
      return frame_of(old_corners) * frame_of(corners).inverse();
    }
  }
  return std::nullopt;
}

void collect_inliers(std::span<const PointOnRay> pairs, Consensus& consensus) {
  const Mat<3, 4> body_from_place = consensus.place_from_body.inverse().matrix3x4();
  consensus.inliers.clear();
  for (int i = 0; i < std::ssize(pairs); ++i) {
    const PointOnRay& pair = pairs[i];
    const Vec3 seen =
        body_from_place.leftCols<3>() * pair.point + body_from_place.col(3) - pair.origin;
    const double along = seen.dot(pair.direction);
    if (along > 0 && seen.squaredNorm() < (1 + pair.tolerance * pair.tolerance) * along * along) {
      consensus.inliers.push_back(i);
    }
  }
}

}  // namespace

Consensus find_consensus(std::span<const PointOnRay> pairs) {
  constexpr int kMostDraws = 400;
  constexpr int kFirstPool = 8;
  constexpr double kCleanDraws = 8;  // as many draws of inliers alone are enough
  const int count = static_cast<int>(pairs.size());
  if (count < kFirstPool) return {};
  Random random(0);
  Consensus best;
  Consensus trial;
  for (int draw = 0; draw < kMostDraws; ++draw) {
    if (draw * std::pow(static_cast<double>(best.inliers.size()) / count, 3) > kCleanDraws) break;
    const int pool = kFirstPool + (count - kFirstPool) * draw / kMostDraws;
    const Triple triple{&pairs[random.below(pool)], &pairs[random.below(pool)],
                        &pairs[random.below(pool)]};
    const auto pose = solve_three_points(triple);  // a pair drawn twice gives none
    if (!pose) continue;
    trial.place_from_body = *pose;
    collect_inliers(pairs, trial);
    if (trial.inliers.size() > best.inliers.size()) std::swap(best, trial);
  }
  return best;
}

}  // namespace sigmaslam
