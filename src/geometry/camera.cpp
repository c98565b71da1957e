#include "geometry/camera.h"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.h"

namespace sigmaslam {
namespace {

using Coefficients = std::array<double, 8>;

struct LensInfo {
  std::string_view name;
  std::size_t coefficients;
};
constexpr std::array<LensInfo, 5> kLenses{{{"radial-tangential", 8},
                                           {"equidistant", 4},
                                           {"double-sphere", 2},
                                           {"extended-unified", 2},
                                           {"omnidirectional", 5}}};

/// (x, y) / divisor, the form that all the central models share.
std::optional<Vec2> divide(const Vec3& point, double divisor, const Vec3& divisor_gradient,
                           Mat<2, 3>& jacobian) {
  if (!(divisor > 0)) return std::nullopt;
  const double inverse = 1 / divisor;
  Vec2 plane = point.head<2>() * inverse;
  jacobian = (-inverse * plane) * divisor_gradient.transpose();
  jacobian(0, 0) += inverse;
  jacobian(1, 1) += inverse;
  return plane;
}

std::optional<Vec2> distort(const std::optional<Vec2>& plane, const Coefficients& coefficients,
                            Mat<2, 3>& jacobian) {
  if (!plane) return std::nullopt;
  const auto [k1, k2, p1, p2, k3, k4, k5, k6] = coefficients;
  const double x = plane->x();
  const double y = plane->y();
  const double r2 = x * x + y * y;
  const double inverse = 1 / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
  const double radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) * inverse;
  const double slope =  // d radial / d r2
      (k1 + r2 * (2 * k2 + 3 * k3 * r2) - radial * (k4 + r2 * (2 * k5 + 3 * k6 * r2))) * inverse;
  const double mixed = 2 * (x * y * slope + p1 * x + p2 * y);
  Mat2 chain;
  chain << radial + 2 * x * x * slope + 2 * p1 * y + 6 * p2 * x, mixed,  //
      mixed, radial + 2 * y * y * slope + 6 * p1 * y + 2 * p2 * x;
  jacobian = (chain * jacobian).eval();
  return Vec2(x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x),
              y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y);
}

std::optional<Vec2> equidistant(const Vec3& point, const Coefficients& k, Mat<2, 3>& jacobian) {
  const double r = point.head<2>().norm();
  if (r <= 1e-7 * std::abs(point.z())) return divide(point, point.z(), Vec3::UnitZ(), jacobian);
  const double angle = std::atan2(r, point.z());
  const double a2 = angle * angle;
  const double radius = angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
  const double slope = 1 + a2 * (3 * k[0] + a2 * (5 * k[1] + a2 * (7 * k[2] + a2 * 9 * k[3])));
  const Vec3 r_gradient(point.x() / r, point.y() / r, 0);
  const Vec3 angle_gradient = (point.z() * r_gradient - r * Vec3::UnitZ()) / point.squaredNorm();
  return divide(point, r / radius, (r_gradient - r / radius * slope * angle_gradient) / radius,
                jacobian);
}

std::optional<Vec2> double_sphere(const Vec3& point, const Coefficients& k, Mat<2, 3>& jacobian) {
  const double xi = k[0];
  const double alpha = k[1];
  const double shifted_z = xi * point.norm() + point.z();
  const Vec3 shifted_gradient = xi * point.normalized() + Vec3::UnitZ();
  const double range = std::sqrt(point.head<2>().squaredNorm() + shifted_z * shifted_z);
  const Vec3 range_gradient =
      (Vec3(point.x(), point.y(), 0) + shifted_z * shifted_gradient) / range;
  return divide(point, alpha * range + (1 - alpha) * shifted_z,
                alpha * range_gradient + (1 - alpha) * shifted_gradient, jacobian);
}

std::optional<Vec2> extended_unified(const Vec3& point, const Coefficients& k,
                                     Mat<2, 3>& jacobian) {
  const double alpha = k[0];
  const Vec3 stretched(k[1] * point.x(), k[1] * point.y(), point.z());
  const double range = std::sqrt(stretched.dot(point));
  return divide(point, alpha * range + (1 - alpha) * point.z(),
                alpha / range * stretched + (1 - alpha) * Vec3::UnitZ(), jacobian);
}

std::optional<Vec2> omnidirectional(const Vec3& point, const Coefficients& k, Mat<2, 3>& jacobian) {
  return distort(divide(point, point.z() + k[0] * point.norm(),
                        Vec3::UnitZ() + k[0] * point.normalized(), jacobian),
                 {k[1], k[2], k[3], k[4]}, jacobian);
}

}  // namespace

Pinhole Pinhole::resized(int new_width, int new_height) const {
  const double sx = static_cast<double>(new_width) / width;
  const double sy = static_cast<double>(new_height) / height;
  return {new_width, new_height, fx * sx, fy * sy, (cx + 0.5) * sx - 0.5, (cy + 0.5) * sy - 0.5};
}

std::string_view lens_name(Lens lens) { return kLenses.at(static_cast<std::size_t>(lens)).name; }

Camera::Camera(const Pinhole& intrinsics, Lens lens, std::span<const double> coefficients)
    : intrinsics_(intrinsics), lens_(lens) {
  if (width() <= 0 || height() <= 0) throw InputError("the resolution must be positive");
  if (!(intrinsics.fx > 0 && intrinsics.fy > 0) ||
      !std::isfinite(intrinsics.fx + intrinsics.fy + intrinsics.cx + intrinsics.cy)) {
    throw InputError("the intrinsics must be finite, with positive focal lengths");
  }
  if (coefficients.size() > this->coefficients().size()) {
    throw InputError(fmt::format("the {} model has at most {} coefficients, not {}",
                                 lens_name(lens), this->coefficients().size(),
                                 coefficients.size()));
  }
  if (!std::ranges::all_of(coefficients, [](double k) { return std::isfinite(k); })) {
    throw InputError("the distortion coefficients must be finite");
  }
  std::ranges::copy(coefficients, coefficients_.begin());
  tabulate_field_of_view();
}

void Camera::tabulate_field_of_view() {
  const auto radius_at = [this](double angle) {
    Mat<2, 3> unused;
    const auto plane = through_lens({std::sin(angle), 0, std::cos(angle)}, unused);
    return plane ? plane->x() : -1.0;
  };
  // Beyond twice the image's own radius no caller has a use for a projection.
  const double widest =
      2 * std::hypot(std::max(intrinsics_.cx, width() - intrinsics_.cx) / intrinsics_.fx,
                     std::max(intrinsics_.cy, height() - intrinsics_.cy) / intrinsics_.fy);
  constexpr double kStep = 1e-3;
  while (max_angle_ < 0.95 * std::numbers::pi && radius_at(max_angle_) < widest &&
         radius_at(max_angle_ + 2 * kStep) > radius_at(max_angle_ + kStep)) {
    max_angle_ += kStep;
  }
  if (max_angle_ == 0) throw InputError("the lens coefficients leave no field of view");
  min_cosine_ = std::cos(max_angle_);
  for (int i = 0; i <= kAngleSteps; ++i) {
    radius_at_angle_[i] = radius_at(max_angle_ * i / kAngleSteps);
  }
}

std::span<const double> Camera::coefficients() const {
  return std::span(coefficients_).first(kLenses.at(static_cast<std::size_t>(lens_)).coefficients);
}

bool Camera::is_ideal() const {
  return lens_ == Lens::kRadialTangential && coefficients_ == Coefficients{};
}

std::optional<Vec2> Camera::through_lens(const Vec3& point, Mat<2, 3>& jacobian) const {
  switch (lens_) {
    case Lens::kRadialTangential:
      return distort(divide(point, point.z(), Vec3::UnitZ(), jacobian), coefficients_, jacobian);
    case Lens::kEquidistant:
      return equidistant(point, coefficients_, jacobian);
    case Lens::kDoubleSphere:
      return double_sphere(point, coefficients_, jacobian);
    case Lens::kExtendedUnified:
      return extended_unified(point, coefficients_, jacobian);
    case Lens::kOmnidirectional:
      return omnidirectional(point, coefficients_, jacobian);
  }
  return std::nullopt;
}

std::optional<Vec2> Camera::project(const Vec3& point, Mat<2, 3>* jacobian) const {
  if (!(point.z() > min_cosine_ * point.norm())) return std::nullopt;
  Mat<2, 3> lens_jacobian;
  const auto plane = through_lens(point, lens_jacobian);
  if (!plane) return std::nullopt;
  if (jacobian != nullptr) {
    jacobian->row(0) = intrinsics_.fx * lens_jacobian.row(0);
    jacobian->row(1) = intrinsics_.fy * lens_jacobian.row(1);
  }
  return Vec2(intrinsics_.fx * plane->x() + intrinsics_.cx,
              intrinsics_.fy * plane->y() + intrinsics_.cy);
}

std::optional<Vec3> Camera::unproject(const Vec2& pixel) const {
  const Vec2 target = intrinsics_.back_project(pixel, 1).head<2>();
  const double radius = target.norm();
  if (!std::isfinite(radius)) return std::nullopt;
  if (radius < 1e-12) return Vec3::UnitZ();

  const auto step =
      std::upper_bound(radius_at_angle_.begin() + 1, radius_at_angle_.end() - 1, radius) -
      radius_at_angle_.begin() - 1;
  const double within =
      (radius - radius_at_angle_[step]) / (radius_at_angle_[step + 1] - radius_at_angle_[step]);
  const double angle = max_angle_ * (step + std::min(within, 1.0)) / kAngleSteps;
  Vec3 ray;
  ray << std::sin(angle) / radius * target, std::cos(angle);

  // Newton's method on the sphere serves every model: the least-norm step is across the ray.
  for (int iteration = 0; iteration < 20; ++iteration) {
    Mat<2, 3> jacobian;
    const auto plane = through_lens(ray, jacobian);
    if (!plane) break;
    const Vec2 error = target - *plane;
    if (error.squaredNorm() < 1e-20) {
      if (ray.z() > min_cosine_) return ray;
      break;
    }
    const Mat2 gram = jacobian * jacobian.transpose();
    ray = (ray + jacobian.transpose() * (gram.inverse() * error)).normalized();
  }
  return std::nullopt;
}

}  // namespace sigmaslam
