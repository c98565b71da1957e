#pragma once

#include <cstdint>

namespace sigmaslam {

struct VolumeOptions {
  double voxel_size = 0.025;  // m
  double max_range = 10;      // m
  double max_sigma = 0.3;     // m
  int max_weight = 20;        // images
};

// The inverse sensor model (equation 3), in units of a pixel's sigma.
constexpr float kRampSigmas = 3;       // in front of the surface, the log-odds leaves l_min here
constexpr float kThicknessSigmas = 4;  // tau
constexpr float kHitSigmas = 1.5;      // a cell this close takes the pixel's colour

// A pixel's sigma is raised until the cells can resolve its ramp.
constexpr float kCellPerSigma = 0.7;       // the cells that suit a pixel are no larger than this
constexpr float kLeastSigmaPerCell = 0.7;  // seen head-on; more on a slanted surface
constexpr float kMaxSlant = 4;
constexpr int kSlopeStride = 3;  // px
constexpr int kCoarsestSurfaceLevel = 2;

/// An image counts fully in cells up to this depth, m. Beyond it, it counts by the number of its
/// pixels that fall on a cell, so that a glance from afar does not undo a close look.
constexpr float kFullWeightDepth = 2.5;

/// One pixel, as the cells see it: its depth in mm (16 bits), its sigma in mm (14 bits), and the
/// level of the cells that its surface deserves (2 bits). With no sigma it shows no surface, and
/// only says that space is empty up to its depth. Zero says nothing.
using Ray = std::uint32_t;

constexpr float kMillimetres = 1000;
constexpr int kRayDepthShift = 16;
constexpr int kRaySigmaShift = 2;
constexpr Ray kRaySigmaMask = 0x3FFF;

constexpr int ray_depth(Ray ray) { return static_cast<int>(ray >> kRayDepthShift); }
constexpr int ray_sigma(Ray ray) { return static_cast<int>(ray >> kRaySigmaShift & kRaySigmaMask); }
constexpr int ray_level(Ray ray) { return static_cast<int>(ray & 3); }

}  // namespace sigmaslam
