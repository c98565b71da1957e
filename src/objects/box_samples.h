#pragma once

#include <Eigen/Geometry>
#include <optional>
#include <vector>

#include "data/detection.h"
#include "objects/sight.h"

namespace sigmaslam {

using PixelBox = Eigen::AlignedBox2d;

/// A coarse grid of the depth image that covers a detection's box and a ring around it.
struct BoxSamples {
  static constexpr double kRing = 1.3;  // the ring's outer edge, as a cell's offset()

  struct Cell {
    Vec3 point = Vec3::Zero();  // in the depth camera's frame; zero without a valid depth
    double sigma = 0;           // m
    Vec2 place = Vec2::Zero();  // in the detector's picture; the box runs from -1 to 1
    bool on_mask = false;

    [[nodiscard]] double offset() const { return place.cwiseAbs().maxCoeff(); }
    [[nodiscard]] bool valid() const { return point.z() > 0; }
  };

  int columns = 0;
  double pitch = 0;         // rad between neighbours
  std::vector<Cell> cells;  // row by row; empty if the depth image does not show the box
  bool has_mask = false;    // some valid cell is on it
};

/// Each sample is carried into the detector's picture at its own depth, so the two cameras may
/// differ in lens, size and place. `box` is the part of the detection's that lies in the picture.
BoxSamples sample_box(const PixelBox& box, const Detection& detection, const Sight& sight);

}  // namespace sigmaslam
