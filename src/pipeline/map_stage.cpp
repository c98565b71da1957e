#include "pipeline/map_stage.h"

#include <malloc.h>

#include "volume/coarsening.h"
#include "volume/meshing.h"
#include "volume/octree.h"

namespace sigmaslam {

MapStage::MapStage(const MapOptions& options, StageClock& clock)
    : clock_(clock), submaps_(options) {}

std::unique_lock<std::mutex> MapStage::begin_change() {
  std::unique_lock lock(mutex_);
  snapshot_.reset();
  return lock;
}

std::shared_ptr<const SubmapSet> MapStage::snapshot() const {
  const std::scoped_lock lock(mutex_);
  if (!snapshot_) snapshot_ = std::make_shared<const SubmapSet>(submaps_);
  return snapshot_;
}

void MapStage::adopt(std::span<const MapPart> submaps, const KeyframePoses& poses) {
  const auto lock = begin_change();
  submaps_.adopt(submaps, poses);
  if (aligner_) aligner_->follow({}, poses);
}

void MapStage::process(DenseTask& task) {
  const auto lock = begin_change();
  submaps_.move_anchors(task.anchors);
  if (task.follows_loss) submaps_.interrupt();
  if (!aligner_ && submaps_.options().factors && !task.keyframes.empty() && task.own_depth) {
    const bool has_sensor =
        std::ranges::any_of(task.frame.views, [](const View& view) { return !view.depth.empty(); });
    aligner_.emplace(has_sensor ? MapAligner::Depth::kSensor : MapAligner::Depth::kStereo);
  }
  if (aligner_) aligner_->follow(task.keyframes, task.anchors);
  if (task.for_map && !task.depth.depth.empty()) integrate(task);
}

void MapStage::integrate(DenseTask& task) {
  std::optional<Pose> aligned;
  if (aligner_ && task.own_depth) {
    const StageClock::Lap lap(clock_, "map factors");
    aligned = aligner_->align_frame(submaps_, *task.own_depth, task.estimate, task.is_keyframe());
  }
  const bool is_new_submap = clock_.time(
      "integration", [&] { return submaps_.integrate(task.depth, task.estimate, aligned); });
  // Finished submaps leave holes in each thread's heap: a third of the memory, after 20 minutes.
  if (is_new_submap) malloc_trim(0);
  if (!aligner_) return;
  if (is_new_submap) aligner_->start_submap(submaps_, task.estimate);
  for (const Constraint& found : aligner_->take_constraints()) task.constraints.push_back(found);
}

void MapStage::finish(const KeyframePoses& final_poses, RunResult& result, double resolution) {
  const StageClock::Lap lap(clock_, "meshing");
  SubmapSet settled = submaps_;
  settled.move_anchors(final_poses);
  settled.settle();
  {
    const auto lock = begin_change();
    submaps_ = std::move(settled);
  }
  fill_in_map(submaps_, result, resolution);
}

void fill_in_map(const SubmapSet& submaps, RunResult& result, double resolution) {
  Volume volume = submaps.fused();
  result.submaps = submaps.size();
  result.mesh = surface_mesh(volume);
  FloorPlan plan = make_floor_plan(volume, result.up, submaps.options().obstacle_band);
  result.grid = std::move(plan.grid);
  if (!result.grid) result.warnings.push_back("there is no 2D grid: " + plan.reason);
  if (result.grid && resolution > result.grid->resolution) {
    result.grid = coarsened(*result.grid, resolution);
  }
  if (resolution > volume.voxel_size()) {
    result.mesh = coarsened(*result.mesh, resolution);
    volume = coarsened(volume, resolution);
  }
  result.octree = make_octree(volume);
  if (!result.octree) {
    result.warnings.emplace_back(
        "there is no OctoMap: the map lies over 32,768 voxels from the origin");
  }
}

}  // namespace sigmaslam
