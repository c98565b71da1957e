#include "data/landmark.h"

namespace sigmaslam {

Mat2 whitener_of(const Mat2& covariance) {
  const double slope = covariance(1, 0) / covariance(0, 0);
  const double second = 1 / std::sqrt(covariance(1, 1) - slope * covariance(1, 0));
  return (Mat2() << 1 / std::sqrt(covariance(0, 0)), 0, -slope * second, second).finished();
}

Measurement Measurement::of_pixel(int camera, const Vec2& pixel, const Mat2& covariance) {
  return {Kind::kPixel, camera, pixel, whitener_of(covariance)};
}

Measurement Measurement::of_range(Kind kind, int camera, double inverse_range, double sigma) {
  return {kind, camera, Vec2(inverse_range, 0), Vec2(1 / sigma, 0).asDiagonal()};
}

}  // namespace sigmaslam
