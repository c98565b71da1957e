#include "pipeline/depth_stage.h"

namespace sigmaslam {

DepthStage::DepthStage(const Rig& rig, const DepthOptions& options, StageClock& clock)
    : clock_(clock), estimator_(rig, options), mask_(rig) {}

void DepthStage::process(DenseTask& task) {
  task.depth = clock_.time("depth", [&] { return estimator_.estimate(task.frame); });
  mask_.apply(task.depth);
  task.own_depth = task.depth;
}

}  // namespace sigmaslam
