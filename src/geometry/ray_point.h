#pragma once

#include "geometry/pose.h"

namespace sigmaslam {

/// A point as a ray and an inverse distance, which holds out to infinity. Its delta is a turn of
/// the ray towards each of its first two axes, and then a change of the inverse distance.
struct RayPoint {
  Vec3 origin = Vec3::Zero();
  Mat3 axes = Mat3::Identity();  // in the world frame; the third is the ray
  double inverse_distance = 0;   // 1 / m

  /// The vector from `place` to the point, times the inverse distance.
  [[nodiscard]] Vec3 seen_from(const Vec3& place) const {
    return axes.col(2) + inverse_distance * (origin - place);
  }

  [[nodiscard]] double inverse_range_from(const Vec3& place) const {
    return inverse_distance / seen_from(place).norm();
  }

  [[nodiscard]] Mat3 seen_from_jacobian(const Vec3& place) const {
    Mat3 jacobian = axes;
    jacobian.col(2) = origin - place;
    return jacobian;
  }
};

/// A rotation whose third column is the unit vector `direction`.
Mat3 axes_along(const Vec3& direction);

/// Applies `delta`, and moves the ray's origin by `carried`, a delta as for a pose at the origin.
/// To first order `carried` does not move the point. But a point that only rides along with its
/// camera then does so exactly, however far that turns.
RayPoint perturb(const RayPoint& point, const Vec3& delta, const Vec6& carried = Vec6::Zero());

}  // namespace sigmaslam
