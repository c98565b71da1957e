#pragma once

#include "depth/rectification.h"

namespace sigmaslam {

/// The left camera's true depth as the disparity of the rectified pair; 0 where it has none.
inline cv::Mat1f true_disparity(const Rig& rig, const RectifiedPair& pair, const cv::Mat1f& depth) {
  const Vec3 real_axis = pair.body_from_left.so3().inverse() *
                         rig.cameras[pair.left_index].body_from_camera.so3() * Vec3::UnitZ();
  cv::Mat1f disparity = pair.left.nearest(depth);
  for (int y = 0; y < disparity.rows; ++y) {
    for (int x = 0; x < disparity.cols; ++x) {
      if (disparity(y, x) == 0) continue;
      const double rectified = disparity(y, x) / real_axis.dot(pair.camera.back_project({x, y}, 1));
      disparity(y, x) = static_cast<float>(pair.camera.fx * pair.baseline / rectified);
    }
  }
  return disparity;
}

}  // namespace sigmaslam
