#include "pipeline/object_stage.h"

namespace sigmaslam {

ObjectStage::ObjectStage(const Rig& rig, const ObjectOptions& options, StageClock& clock)
    : clock_(clock), objects_(rig, options) {}

bool ObjectStage::wants(const Frame& frame, bool /*is_keyframe*/) const {
  return frame.detections.has_value();
}

void ObjectStage::process(DenseTask& task) {
  objects_.move_anchors(task.anchors);
  if (!task.for_objects || task.depth.depth.empty()) return;
  clock_.time("objects",
              [&] { objects_.update(*task.frame.detections, task.depth, task.estimate); });
}

void ObjectStage::finish(const KeyframePoses& final_poses, RunResult& result) {
  objects_.move_anchors(final_poses);
  result.skips.merge(objects_.skips());
  result.objects = objects_.confirmed();
}

}  // namespace sigmaslam
