#pragma once

#include <span>

#include "geometry/vectors.h"

namespace sigmaslam {

struct OrientedBox {
  Vec3 centre = Vec3::Zero();
  Mat3 axes = Mat3::Identity();  // a rotation; its columns lie as near to x, y and z as they can
  Vec3 size = Vec3::Zero();

  [[nodiscard]] bool contains(const Vec3& point, double margin) const {
    return ((axes.transpose() * (point - centre)).cwiseAbs() - 0.5 * size).maxCoeff() <= margin;
  }

  [[nodiscard]] bool meets_ray(const Vec3& origin, const Vec3& direction, double margin) const;
};

/// The box that hugs the points best, of those that have one of `normals` or z for an axis.
/// A few stray points are left outside. `points` must not be empty.
OrientedBox fit_box(std::span<const Vec3> points, std::span<const Vec3> normals);

}  // namespace sigmaslam
