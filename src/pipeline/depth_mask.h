#pragma once

#include <optional>
#include <vector>

#include "data/depth_image.h"
#include "geometry/rig.h"

namespace sigmaslam {

/// Takes out the depth of what the cameras' masks hide, such as the robot's own body.
class DepthMask {
 public:
  explicit DepthMask(const Rig& rig) : cameras_(rig.cameras) {}

  /// Every image must be of the same view.
  void apply(DepthImage& image);

 private:
  std::vector<RigCamera> cameras_;
  std::optional<std::vector<cv::Point>> hidden_;
};

}  // namespace sigmaslam
