#include "pipeline/depth_stage.h"

#include <algorithm>

#include "depth/depth_fusion.h"

namespace sigmaslam {

DepthStage::DepthStage(const Rig& rig, const DepthOptions& options, StageClock& clock)
    : clock_(clock), mask_(rig) {
  const bool fuses = options.source == "fused";
  if (options.source == "stereo" || (fuses && DepthEstimator::supports(rig))) {
    one_frame_.emplace(rig, options);
  }
  // A depth sensor has nothing to gain from a sweep.
  const bool has_sensor = std::ranges::any_of(rig.cameras, &RigCamera::has_depth);
  if (!one_frame_ || (fuses && !has_sensor)) multi_view_.emplace(rig, options);
}

void DepthStage::add_own_depth(DenseTask& task) {
  if (!one_frame_) return;
  task.depth = clock_.time("depth", [&] { return one_frame_->estimate(task.frame); });
  mask_.apply(task.depth);
  task.own_depth = task.depth;
}

void DepthStage::add_multi_view(DenseTask& task) {
  if (!multi_view_) return;
  const StageClock::Lap lap(clock_, "multi-view");
  if (task.follows_loss) multi_view_->forget();
  multi_view_->move_anchors(task.anchors);
  if (!task.keyframes.empty()) {
    multi_view_->set_landmarks(task.keyframes.back(), task.estimate.world_from_keyframe);
  }
  const DepthImage swept = multi_view_->estimate(task.frame, task.estimate);
  if (!swept.depth.empty()) task.depth = one_frame_ ? fuse_depth(task.depth, swept) : swept;
}

}  // namespace sigmaslam
