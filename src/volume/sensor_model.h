#pragma once

#include <cstdint>

namespace sigmaslam {

constexpr double kMinVoxelSize = 0.01;  // m
constexpr double kMaxVoxelSize = 0.5;

struct VolumeOptions {
  double voxel_size = 0.025;  // m
  double max_range = 12;      // m
  double max_sigma = 0.5;     // m
  int max_weight = 20;        // images
};

// The inverse sensor model (equation 3), in units of a pixel's sigma.
constexpr int kRampSigmas = 3;       // in front of the surface, the log-odds leaves l_min here
constexpr int kThicknessSigmas = 3;  // tau

// A cell within both of these distances of a pixel's surface counts a hit, and takes its colour.
constexpr float kHitSigmas = 1.2;
constexpr float kHitVoxels = 8;
constexpr int kColourMemory = 15;  // images

// A pixel's surface goes into cells no larger than its sigma, or than the pixel itself. Then the
// sigma is raised to the cells' size, and more on a slanted surface, so that they resolve the ramp.
constexpr int kCoarsestSurfaceLevel = 2;
constexpr float kMaxSlant = 4;
constexpr int kSlopeStride = 3;  // px

// A pixel adds 1 to a cell's weight, as in equation 4, up to this depth and this sigma. Past them
// it adds less, so that vague glances from afar do not undo a close look.
constexpr float kFullWeightDepth = 2.5;  // m
constexpr float kFullWeightVoxels = 2;
constexpr float kClearingWeight = 0.125;  // of a pixel that shows no surface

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
