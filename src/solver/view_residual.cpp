#include "solver/view_residual.h"

namespace sigmaslam {

std::optional<ViewResidual> view_residual(const Viewpoint& view, const RayPoint& point,
                                          const Measurement& measurement) {
  const Vec3 direction = point.seen_from(view.centre);
  Vec2 predicted = Vec2::Zero();
  Mat<2, 3> by_direction = Mat<2, 3>::Zero();
  double by_inverse_distance = 0;
  if (measurement.kind == Measurement::Kind::kPixel) {
    const auto pixel = view.project(direction, by_direction);
    if (!pixel) return std::nullopt;
    predicted = *pixel;
  } else {
    by_inverse_distance = 1 / direction.norm();
    predicted.x() = point.inverse_distance * by_inverse_distance;
    by_direction.row(0) = -predicted.x() / direction.squaredNorm() * direction;
  }

  const Mat<2, 3> whitened = measurement.whitener * by_direction;
  ViewResidual residual;
  residual.error = measurement.whitener * (predicted - measurement.value);
  residual.by_camera.leftCols<3>() = -point.inverse_distance * whitened;
  residual.by_camera.rightCols<3>() = whitened * skew(direction);
  residual.by_point = whitened * point.seen_from_jacobian(view.centre);
  residual.by_point.col(2) += measurement.whitener.col(0) * by_inverse_distance;
  return residual;
}

}  // namespace sigmaslam
