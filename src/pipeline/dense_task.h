#pragma once

#include <optional>
#include <vector>

#include "data/constraint.h"
#include "data/depth_image.h"
#include "data/frame.h"
#include "data/keyframe_record.h"

namespace sigmaslam {

/// One frame on its way through the dense stages.
struct DenseTask {
  Frame frame;
  Estimate estimate;      // of the stated body
  KeyframePoses anchors;  // empty if no keyframe has come since the last task

  /// Those since the last task. `estimate.world_from_keyframe` places the newest in the world.
  std::vector<KeyframeRecord> keyframes;
  bool for_map = false;
  bool for_objects = false;
  bool follows_loss = false;

  DepthImage depth;                     // the best that there is; empty if there is none yet
  std::optional<DepthImage> own_depth;  // from this frame alone, so free of the poses' errors
  std::vector<Constraint> constraints;  // what the stages have found for the estimator

  [[nodiscard]] bool is_keyframe() const {
    return !keyframes.empty() && keyframes.back().stamp == frame.stamp;
  }
};

}  // namespace sigmaslam
