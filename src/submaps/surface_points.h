#pragma once

#include <vector>

#include "data/depth_image.h"
#include "volume/volume.h"

namespace sigmaslam {

/// A measured point of a surface.
struct SurfacePoint {
  Vec3 position;
  Vec3 outward;      // a unit vector that leads into free space
  double sigma = 0;  // m
};

/// About a thousand, spread evenly over the image, in the body's frame. None is vague, or
/// lies at an edge.
std::vector<SurfacePoint> surface_points(const DepthImage& image);

/// A few thousand at most, spread evenly over the surface, in the volume's frame.
std::vector<SurfacePoint> surface_points(const Volume& volume);

}  // namespace sigmaslam
