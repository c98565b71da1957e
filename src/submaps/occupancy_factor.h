#pragma once

#include <span>

#include "submaps/surface_points.h"

namespace sigmaslam {

/// An occupancy-to-point factor, reduced to its Gaussian at its minimum.
struct Alignment {
  Pose volume_from_points;

  /// Of its delta, and of an average point: the caller knows how many are independent. Singular
  /// along what the surfaces leave open.
  Mat6 information;
};

/// Minimises equations 6 and 7 under Tukey's loss, from `guess`, over up to `max_points` of the
/// candidates. Nothing if too few of them find a surface, or if it does not converge.
std::optional<Alignment> align(const Volume& volume, std::span<const SurfacePoint> candidates,
                               const Pose& guess, std::size_t max_points);

}  // namespace sigmaslam
