#pragma once

#include "data/run_result.h"
#include "objects/object_map.h"
#include "pipeline/dense_task.h"
#include "pipeline/stage_clock.h"

namespace sigmaslam {

/// Builds the object map from the tasks' detections and depth.
class ObjectStage {
 public:
  ObjectStage(const Rig& rig, const ObjectOptions& options, StageClock& clock);

  /// Whether the frame could serve it. This alone may be called while process() runs.
  [[nodiscard]] bool wants(const Frame& frame, bool is_keyframe) const;

  void process(DenseTask& task);
  void finish(const KeyframePoses& final_poses, RunResult& result);

 private:
  StageClock& clock_;
  ObjectMap objects_;
};

}  // namespace sigmaslam
