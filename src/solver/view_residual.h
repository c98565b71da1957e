#pragma once

#include <optional>

#include "data/landmark.h"
#include "geometry/viewpoint.h"

namespace sigmaslam {

/// The whitened reprojection term of equation 5, or its like for a range.
struct ViewResidual {
  Vec2 error;
  Mat<2, 6> by_camera;  // for the delta of world_from_camera
  Mat<2, 3> by_point;
};

/// Nothing if the camera cannot see the point.
std::optional<ViewResidual> view_residual(const Viewpoint& view, const RayPoint& point,
                                          const Measurement& measurement);

/// The weight that makes least squares minimise the Cauchy loss of width `scale` sigmas.
inline double cauchy_weight(double squared_error, double scale) {
  return 1 / (1 + squared_error / (scale * scale));
}

constexpr double kCauchyScale = 2.5;
constexpr double kOutlierSquaredError = 25;

}  // namespace sigmaslam
