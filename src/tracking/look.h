#pragma once

#include <optional>

#include "data/landmark.h"
#include "geometry/viewpoint.h"
#include "vision/patch.h"

namespace sigmaslam {

/// Where and how a landmark should appear in one camera.
struct Expectation {
  Vec2 pixel;
  Mat<2, 3> by_point;
  PatchWarp warp;
  Mat2 pixel_from_tangent;  // for small turns of the ray along the surface
};

/// A landmark's appearance: its patch in the picture where it was first seen, and the slant of
/// its surface. Every match is against that patch, so a track does not drift.
class Look {
 public:
  /// `point` must be the ray from `host` through `pixel`.
  Look(const Pyramid& picture, const Viewpoint& host, const Vec2& pixel, const RayPoint& point);

  /// Nothing if the point is out of view, or the view is too unlike the host's to compare.
  [[nodiscard]] std::optional<Expectation> expect(const Viewpoint& view,
                                                  const RayPoint& point) const;

  /// Nothing unless the match is good.
  [[nodiscard]] std::optional<PatchMatch> find(const Pyramid& picture, const Vec2& guess,
                                               int start_level, const Expectation& expected) const;

  /// Searches the epipolar curve of a new point in another camera. On a clear match it sets the
  /// point's inverse distance.
  [[nodiscard]] std::optional<PatchMatch> search(const Pyramid& picture, const Viewpoint& view,
                                                 RayPoint& point) const;

  void learn_slant(const Expectation& expected, const PatchMatch& match);

 private:
  Patch patch_;
  Mat2 tangent_from_host_;
  Vec2 slant_ = Vec2::Zero();  // the relative change of inverse distance for a turn of the ray
  Mat2 slant_information_;
};

}  // namespace sigmaslam
