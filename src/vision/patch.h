#pragma once

#include <array>
#include <optional>
#include <span>

#include "geometry/vectors.h"
#include "vision/pyramid.h"

namespace sigmaslam {

/// How a patch is expected to appear in another picture.
struct PatchWarp {
  Mat2 target_from_host = Mat2::Identity();  // on offsets from the centre

  /// An unknown slant of the surface moves the sample at offset x by `direction * shear.dot(x)`.
  /// The shear is estimated with the position, under a zero-mean prior.
  Vec2 shear_direction = Vec2::Zero();
  Mat2 shear_information = Mat2::Identity();
};

struct PatchMatch {
  Vec2 pixel;
  Mat2 covariance;     // px^2, from the misfit that is left and the patch's gradients
  double correlation;  // zero-mean, normalised
  double scale;        // the size in pixels of the samples that were compared
  Vec2 shear;
  Mat2 shear_information;  // the prior's included
};

/// The look of a point at every level of the picture where it was first seen.
class Patch {
 public:
  Patch(const Pyramid& host, const Vec2& pixel);

  /// Aligns the patch to `target`, whatever its gain and offset, starting from `guess`. It finds a
  /// match within about 3 * 2^start_level pixels. The caller judges the correlation.
  [[nodiscard]] std::optional<PatchMatch> align(const Pyramid& target, const Vec2& guess,
                                                int start_level, const PatchWarp& warp = {}) const;

  /// The zero-mean normalised correlation at each of `pixels`, compared at `level`.
  [[nodiscard]] std::vector<double> correlations(const Pyramid& target,
                                                 std::span<const Vec2> pixels, int level,
                                                 const PatchWarp& warp) const;

 private:
  class Template;
  static constexpr int kCropSide = 24;

  struct Crop {
    std::array<std::uint8_t, kCropSide * kCropSide + 2> pixels{};  // see Pixels for the spare two
    Eigen::Vector2f centre;
  };
  std::array<Crop, Pyramid::kLevels> crops_;
};

}  // namespace sigmaslam
