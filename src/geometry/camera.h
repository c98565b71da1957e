#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "geometry/vectors.h"

namespace sigmaslam {

/// An ideal camera: x right, y down, z forward. Pixel (0, 0) is the centre of the first pixel.
struct Pinhole {
  int width = 0;
  int height = 0;
  double fx = 0;
  double fy = 0;
  double cx = 0;
  double cy = 0;

  [[nodiscard]] Vec2 project(const Vec3& point) const {
    return {fx * point.x() / point.z() + cx, fy * point.y() / point.z() + cy};
  }

  /// The point at `depth` along the optical axis.
  [[nodiscard]] Vec3 back_project(const Vec2& pixel, double depth) const {
    return {(pixel.x() - cx) / fx * depth, (pixel.y() - cy) / fy * depth, depth};
  }

  /// The same view on a grid of another size.
  [[nodiscard]] Pinhole resized(int new_width, int new_height) const;
};

/// Lens models, each with its coefficients in order. Those left out are zero.
enum class Lens {
  kRadialTangential,  // k1 k2 p1 p2 k3 k4 k5 k6, as in OpenCV
  kEquidistant,       // k1 k2 k3 k4 (Kannala-Brandt)
  kDoubleSphere,      // xi alpha
  kExtendedUnified,   // alpha beta
  kOmnidirectional,   // xi k1 k2 p1 p2 (Mei)
};

std::string_view lens_name(Lens lens);

/// A real camera: a lens in front of a pinhole. The field of view may pass 180 degrees.
class Camera {
 public:
  Camera() = default;

  /// Throws InputError for values that no camera can have.
  explicit Camera(const Pinhole& intrinsics, Lens lens = Lens::kRadialTangential,
                  std::span<const double> coefficients = {});

  /// Nothing where the model does not hold; the pixel may still lie outside the image.
  /// The point's scale does not matter. `jacobian` is d pixel / d point.
  [[nodiscard]] std::optional<Vec2> project(const Vec3& point, Mat<2, 3>* jacobian = nullptr) const;

  /// The unit ray through a pixel.
  [[nodiscard]] std::optional<Vec3> unproject(const Vec2& pixel) const;

  [[nodiscard]] bool contains(const Vec2& pixel, double margin = 0) const {
    return pixel.x() >= margin && pixel.y() >= margin && pixel.x() <= width() - 1 - margin &&
           pixel.y() <= height() - 1 - margin;
  }

  [[nodiscard]] int width() const { return intrinsics_.width; }
  [[nodiscard]] int height() const { return intrinsics_.height; }
  [[nodiscard]] const Pinhole& intrinsics() const { return intrinsics_; }
  [[nodiscard]] Lens lens() const { return lens_; }
  [[nodiscard]] std::span<const double> coefficients() const;

  /// True if the camera is its pinhole exactly.
  [[nodiscard]] bool is_ideal() const;

 private:
  /// The point on the normalised image plane.
  [[nodiscard]] std::optional<Vec2> through_lens(const Vec3& point, Mat<2, 3>& jacobian) const;
  void tabulate_field_of_view();

  static constexpr int kAngleSteps = 128;

  Pinhole intrinsics_;
  Lens lens_ = Lens::kRadialTangential;
  std::array<double, 8> coefficients_{};
  // Past some angle from the axis a polynomial folds back, and would show what is out of view.
  double max_angle_ = 0;
  double min_cosine_ = 1;
  std::array<double, kAngleSteps + 1> radius_at_angle_{};  // unproject()'s first guess
};

}  // namespace sigmaslam
