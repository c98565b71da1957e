#include "pipeline/map_stage.h"

#include "volume/meshing.h"
#include "volume/octree.h"

namespace sigmaslam {

MapStage::MapStage(const MapOptions& options, StageClock& clock)
    : clock_(clock), obstacle_band_(options.obstacle_band), submaps_(options) {}

void MapStage::process(DenseTask& task) {
  submaps_.move_anchors(task.anchors);
  if (task.follows_loss) submaps_.interrupt();
  if (!task.for_map || task.depth.depth.empty()) return;
  clock_.time("integration", [&] { submaps_.integrate(task.depth, task.estimate); });
}

void MapStage::finish(const KeyframePoses& final_poses, RunResult& result) {
  submaps_.move_anchors(final_poses);
  const StageClock::Lap lap(clock_, "meshing");
  const Volume volume = submaps_.fused();
  result.submaps = submaps_.size();
  result.mesh = surface_mesh(volume);
  FloorPlan plan = make_floor_plan(volume, result.up, obstacle_band_);
  result.grid = std::move(plan.grid);
  if (!result.grid) result.warnings.push_back("there is no 2D grid: " + plan.reason);
  result.octree = make_octree(volume);
  if (!result.octree) {
    result.warnings.emplace_back(
        "there is no OctoMap: the map lies over 32,768 voxels from the origin");
  }
}

}  // namespace sigmaslam
