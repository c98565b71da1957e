#pragma once

#include "data/depth_image.h"
#include "data/estimate.h"
#include "volume/fusion.h"

namespace sigmaslam {

/// A volume that hangs on a keyframe. Its frame is the world's as it was when the submap began, so
/// that submaps whose anchors have not moved fuse cell for cell, without blur.
struct Submap {
  KeyframeId anchor = 0;
  Pose anchor_from_volume;
  Pose world_from_volume;
  Volume volume;
  double path = 0;  // m travelled while it was filled

  [[nodiscard]] PlacedVolume placed() const { return {&volume, world_from_volume}; }

  [[nodiscard]] Vec3 anchor_position() const {
    return world_from_volume * anchor_from_volume.inverse().translation();
  }
};

/// The share of the space in front of an image's surfaces that a volume knows; 1 if there is none.
double view_overlap(const DepthImage& image, const Pose& volume_from_camera, double max_range,
                    const Volume& volume);

/// True if `older` has seen much of the surface of `newer`, and saw it in the same place.
bool repeats(const Submap& newer, const Submap& older);

}  // namespace sigmaslam
