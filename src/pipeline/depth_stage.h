#pragma once

#include "depth/depth_estimator.h"
#include "pipeline/dense_task.h"
#include "pipeline/depth_mask.h"
#include "pipeline/stage_clock.h"

namespace sigmaslam {

/// Gives each task its depth.
class DepthStage {
 public:
  DepthStage(const Rig& rig, const DepthOptions& options, StageClock& clock);

  static bool supports(const Rig& rig) { return DepthEstimator::supports(rig); }

  void process(DenseTask& task);

 private:
  StageClock& clock_;
  DepthEstimator estimator_;
  DepthMask mask_;
};

}  // namespace sigmaslam
