#pragma once

#include "data/run_result.h"
#include "pipeline/dense_task.h"
#include "pipeline/stage_clock.h"
#include "submaps/submap_set.h"

namespace sigmaslam {

/// Builds the dense map from the tasks' depth.
class MapStage {
 public:
  MapStage(const MapOptions& options, StageClock& clock);

  void process(DenseTask& task);

  /// Fills in the mesh, the grid and the octree. Needs the result's up direction.
  void finish(const KeyframePoses& final_poses, RunResult& result);

 private:
  StageClock& clock_;
  HeightBand obstacle_band_;
  SubmapSet submaps_;
};

}  // namespace sigmaslam
