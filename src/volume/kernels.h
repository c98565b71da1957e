#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <opencv2/core/mat.hpp>
#include <span>

#include "data/depth_image.h"
#include "volume/cell.h"
#include "volume/sensor_model.h"

namespace sigmaslam {

/// A depth image, ready to be gathered from.
struct RayImage {
  Pinhole camera;
  cv::Mat1i rays;
  cv::Mat4b colours;
  float voxel_mm = 0;

  /// The share of a full weight that a ray's sigma, mm, leaves it.
  [[nodiscard]] float trust(int sigma) const {
    return sigma == 0 ? kClearingWeight : std::min(1.0F, kFullWeightVoxels * voxel_mm / sigma);
  }

  /// The weight of one pixel in a cell at `depth`, m. It falls with the pixels that cover the cell.
  [[nodiscard]] float weight(float depth, int sigma) const {
    const float ratio = kFullWeightDepth / std::max(depth, kFullWeightDepth);
    return std::max(ratio * ratio * trust(sigma), 1 / Cell::kWeightSteps);
  }

  /// How near to a ray's surface a cell counts a hit, mm.
  [[nodiscard]] float hit_band(int sigma) const {
    return std::min(kHitSigmas * sigma, kHitVoxels * voxel_mm);
  }
};

/// Applies the limits of `options` and the floors on sigma to each pixel.
RayImage make_rays(const DepthImage& image, const VolumeOptions& options);

/// Where the cells of a block lie in the camera's frame, m.
struct CellLattice {
  Eigen::Vector3f first;  // the first cell's centre
  Eigen::Matrix3f steps;  // to the next cell along x, y and z
};

/// Equations 3 and 4 for the 8, 64 or 512 cells of a block, each by the pixel that its centre falls
/// on. Returns true if all of them are clear afterwards.
bool update_cells(std::span<Cell> cells, const CellLattice& lattice, const RayImage& image,
                  float max_weight);

}  // namespace sigmaslam
