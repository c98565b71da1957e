#include "io/calibration/fields.h"

#include <Eigen/LU>

#include "io/limits.h"
#include "io/text.h"

namespace sigmaslam {

Lens lens_named(std::string_view distortion_model) {
  std::string name = lower_case(distortion_model);
  std::erase_if(name, [](char c) { return c == '-' || c == '_' || c == ' '; });
  for (const char* known : {"radtan", "radialtangential", "radialtangential8", "plumbbob",
                            "rationalpolynomial", "none"}) {
    if (name == known) return Lens::kRadialTangential;
  }
  for (const char* known : {"equidistant", "equi", "fisheye", "kannalabrandt"}) {
    if (name == known) return Lens::kEquidistant;
  }
  throw InputError(
      fmt::format("the distortion model {} is neither radial-tangential nor equidistant",
                  excerpt(distortion_model)));
}

Camera make_camera(const Pinhole& intrinsics, Lens lens, std::span<const double> coefficients) {
  limits::check_image_size(intrinsics.width, intrinsics.height);
  return Camera(intrinsics, lens, coefficients);
}

Rotation checked_rotation(const Mat3& matrix) {
  constexpr double kTolerance = 5e-3;  // three decimals pass
  const double error = (matrix.transpose() * matrix - Mat3::Identity()).norm();
  if (!(error < kTolerance)) {
    throw InputError(fmt::format("it is not rigid: R'R is {:.2g} from the identity", error));
  }
  if (matrix.determinant() < 0)
    throw InputError("it is not rigid: it mirrors, so an axis is flipped");
  return Rotation(Eigen::Quaterniond(matrix));
}

Rotation checked_rotation(const Eigen::Quaterniond& quaternion) {
  constexpr double kTolerance = 0.02;  // two decimals pass
  if (!(std::abs(quaternion.norm() - 1) < kTolerance)) {
    throw InputError(fmt::format("the quaternion's length is {:.3g}, not 1", quaternion.norm()));
  }
  return Rotation(quaternion);
}

Vec3 checked_position(const Vec3& position) {
  constexpr double kLargestRig = 20;  // m
  if (!(position.norm() < kLargestRig)) {
    throw InputError(
        fmt::format("it puts a sensor {:.4g} m away; lengths must be in metres", position.norm()));
  }
  return position;
}

Pose read_transform(const YamlField& field) {
  std::vector<double> values = field.numbers();
  if (values.size() == 12) values.insert(values.end(), {0, 0, 0, 1});
  if (values.size() != 16) values = field.numbers(16);
  const Eigen::Matrix4d matrix = Eigen::Map<Eigen::Matrix4d>(values.data()).transpose();
  if (!((matrix.row(3) - Eigen::RowVector4d::UnitW()).norm() < 1e-6)) {
    throw field.error("is not rigid: its last row must be 0, 0, 0, 1. Is it transposed?");
  }
  return blame(field, [&] {
    return Pose(checked_rotation(Mat3(matrix.topLeftCorner<3, 3>())),
                checked_position(matrix.topRightCorner<3, 1>()));
  });
}

int read_image_side(const YamlField& field) {
  const double side = field.number();
  if (side < 1 || side > limits::kImageSide || side != std::floor(side)) {
    throw field.error(fmt::format("must be a whole number from 1 to {}", limits::kImageSide));
  }
  return static_cast<int>(side);
}

Pinhole read_pinhole(const YamlField& resolution, std::span<const double> fx_fy_cx_cy) {
  const std::vector<YamlField> sides = resolution.items();
  if (sides.size() != 2) throw resolution.error("must be [width, height]");
  return {read_image_side(sides[0]),
          read_image_side(sides[1]),
          fx_fy_cx_cy[0],
          fx_fy_cx_cy[1],
          fx_fy_cx_cy[2],
          fx_fy_cx_cy[3]};
}

double read_noise(const YamlField& field) {
  if (field.number() < 0) throw field.error("must not be negative");
  return field.number();
}

Stamp read_time_offset(const YamlField& field, double seconds_per_unit) {
  constexpr double kLargest = 10;  // s
  const double seconds = field.number() * seconds_per_unit;
  if (std::abs(seconds) > kLargest) {
    throw field.error(
        fmt::format("is {:.4g} s, past the limit of {} s. Is its unit right?", seconds, kLargest));
  }
  return from_seconds(seconds);
}

}  // namespace sigmaslam
