#pragma once

#include <sophus/se3.hpp>

#include "geometry/vectors.h"

namespace sigmaslam {

using Rotation = Sophus::SO3d;

/// Named `a_from_b`: it takes a point in frame b to frame a, so names chain in a product.
using Pose = Sophus::SE3d;

inline Mat3 skew(const Vec3& v) { return Rotation::hat(v); }

/// The one convention for pose errors and Jacobians: `delta` is a shift of the position and then a
/// turn about the pose's own origin, both along the axes of the outer frame.
Pose perturb(const Pose& pose, const Vec6& delta);

/// The inverse of perturb(): `perturb(from, difference(to, from))` is `to`.
Vec6 difference(const Pose& to, const Pose& from);

/// Straight in position and along the shortest arc in rotation; `fraction` 0 gives `from`.
Pose interpolate(const Pose& from, const Pose& to, double fraction);

/// Takes the delta of one pose to that of another, fixed to it, whose origin lies `lever` further.
Mat6 rigid_transport(const Vec3& lever);

/// exp(phi + d) = exp(phi) exp(right_jacobian(phi) d), to first order in d.
Mat3 right_jacobian(const Vec3& phi);
Mat3 right_jacobian_inverse(const Vec3& phi);

}  // namespace sigmaslam
