#pragma once

#include "data/keyframe_record.h"

namespace sigmaslam {

/// The matrix that turns both halves of a pose's delta.
Mat6 turning(const Rotation& rotation);

/// What the dense map, the objects or two pictures say of two keyframes' stated bodies: a cost,
/// reduced to its Gaussian at its own minimum. So the estimators never see a voxel.
struct Constraint {
  static constexpr double kCauchyScale = 5;  // sigmas, over all six axes

  KeyframeId anchor = 0;
  KeyframeId keyframe = 0;
  Pose anchor_from_keyframe;
  Mat6 information = Mat6::Zero();  // of its delta; singular along what a wall leaves open

  [[nodiscard]] Constraint reversed() const;

  /// With the anchor's parent in its place, and the link's uncertainty added.
  [[nodiscard]] Constraint seen_from_parent(const KeyframeLink& of_anchor) const;

  /// Times the delta, it gives unit variance.
  [[nodiscard]] Mat6 whitener() const;
};

}  // namespace sigmaslam
