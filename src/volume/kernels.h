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
};

/// Applies the limits of `options` and the floors on sigma to each pixel.
RayImage make_rays(const DepthImage& image, const VolumeOptions& options);

/// Where the cells of a block lie in the camera's frame, m.
struct CellLattice {
  Eigen::Vector3f first;  // the first cell's centre
  Eigen::Matrix3f steps;  // to the next cell along x, y and z
};

/// The weight of one image in a cell at `depth`.
inline float image_weight(float depth) {
  const float ratio = kFullWeightDepth / std::max(depth, kFullWeightDepth);
  return std::max(ratio * ratio, 1 / Cell::kWeightSteps);
}

/// Equations 3 and 4 for the 8, 64 or 512 cells of a block, each by the pixel that its centre falls
/// on. Returns true if all of them are clear afterwards.
bool update_cells(std::span<Cell> cells, const CellLattice& lattice, const RayImage& image,
                  float max_weight);

}  // namespace sigmaslam
