#pragma once

#include <span>
#include <string_view>

#include "io/calibration.h"
#include "io/yaml.h"

namespace sigmaslam {

/// These throw InputError with the bare cause; blame() adds the place.
Lens lens_named(std::string_view distortion_model);
Camera make_camera(const Pinhole& intrinsics, Lens lens = Lens::kRadialTangential,
                   std::span<const double> coefficients = {});
Rotation checked_rotation(const Mat3& matrix);
Rotation checked_rotation(const Eigen::Quaterniond& quaternion);
Vec3 checked_position(const Vec3& position);

/// Gives what `make` gives, and names `field` in what it throws.
template <class Make>
auto blame(const YamlField& field, Make make) {
  try {
    return make();
  } catch (const InputError& error) {
    throw field.error(fmt::format("cannot be used: {}", error.what()));
  }
}

/// A rigid 4x4 or 3x4 matrix.
Pose read_transform(const YamlField& field);

int read_image_side(const YamlField& field);

/// From `[width, height]` and fx, fy, cx, cy.
Pinhole read_pinhole(const YamlField& resolution, std::span<const double> fx_fy_cx_cy);

double read_noise(const YamlField& field);

/// `field` holds a time in units of `seconds_per_unit`.
Stamp read_time_offset(const YamlField& field, double seconds_per_unit);

}  // namespace sigmaslam
