#pragma once

#include <optional>

#include "depth/depth_estimator.h"
#include "depth/multi_view_depth.h"
#include "pipeline/dense_task.h"
#include "pipeline/depth_mask.h"
#include "pipeline/stage_clock.h"

namespace sigmaslam {

/// Gives each task its depth: from its own frame, from the camera's motion, or from both fused.
class DepthStage {
 public:
  DepthStage(const Rig& rig, const DepthOptions& options, StageClock& clock);

  /// Each task goes through these two in turn. They may work on different tasks at once.
  void add_own_depth(DenseTask& task);
  void add_multi_view(DenseTask& task);

 private:
  StageClock& clock_;
  std::optional<DepthEstimator> one_frame_;
  std::optional<MultiViewDepth> multi_view_;
  DepthMask mask_;
};

}  // namespace sigmaslam
