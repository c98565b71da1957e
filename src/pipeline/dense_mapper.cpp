#include "pipeline/dense_mapper.h"

#include "volume/meshing.h"
#include "volume/octree.h"

namespace sigmaslam {

bool DenseMapper::Throttle::admits(Stamp stamp) {
  if (last_ && stamp - *last_ < period_) return false;
  last_ = stamp;
  return true;
}

DenseMapper::DenseMapper(const Rig& rig, const SlamOptions& options, StageClock& clock)
    : clock_(clock),
      obstacle_band_(options.map.obstacle_band),
      mask_(rig),
      objects_(rig, options.objects),
      wants_map_(options.dense.enabled),
      map_throttle_(options.dense.rate),
      object_throttle_(options.dense.object_rate) {
  if (!DepthEstimator::supports(rig)) return;
  depth_.emplace(rig, options.depth);
  if (wants_map_) submaps_.emplace(options.map);
}

void DenseMapper::offer(const Frame& frame, const Estimate& estimate, const PoseSource& poses) {
  was_lost_ |= estimate.status == TrackingStatus::kLost;
  has_detections_ |= frame.detections.has_value();
  if (!depth_ || estimate.status != TrackingStatus::kTracking) return;
  const bool for_map = submaps_ && map_throttle_.admits(frame.stamp);
  const bool for_objects = frame.detections && object_throttle_.admits(frame.stamp);
  if (!for_map && !for_objects) return;

  auto task = std::make_shared<Task>(
      Task{frame, estimate, {}, for_map, for_objects, std::exchange(was_lost_, false)});
  task->estimate.world_from_body *= estimate.body_from_stated_body;
  if (std::exchange(anchored_at_, estimate.keyframe) != estimate.keyframe) {
    task->anchors = poses.keyframe_poses();
  }
  start_mapping();
  ++depth_images_;
  awaiting_depth_ = task;
  depth_job_.start([this, task] {
    task->depth = clock_.time("depth", [&] { return depth_->estimate(task->frame); });
    mask_.apply(task->depth);
  });
}

void DenseMapper::start_mapping() {
  depth_job_.wait();
  if (awaiting_depth_) map_job_.start([this, task = std::move(awaiting_depth_)] { map(*task); });
}

void DenseMapper::map(const Task& task) {
  objects_.move_anchors(task.anchors);
  if (submaps_) submaps_->move_anchors(task.anchors);
  if (submaps_ && task.follows_loss) submaps_->interrupt();
  if (task.for_map) {
    clock_.time("integration", [&] { submaps_->integrate(task.depth, task.estimate); });
  }
  if (task.for_objects) {
    clock_.time("objects",
                [&] { objects_.update(*task.frame.detections, task.depth, task.estimate); });
  }
}

void DenseMapper::finish(const KeyframePoses& final_poses, RunResult& result) {
  start_mapping();
  map_job_.wait();
  if (!depth_) {
    if (wants_map_ || has_detections_) {
      result.warnings.emplace_back(
          "there is no dense map and there are no objects: the rig has neither a stereo pair nor a "
          "depth sensor");
    }
    return;
  }
  map({.anchors = final_poses});
  result.depth_images = depth_images_;
  result.skips.merge(objects_.skips());
  result.objects = objects_.confirmed();
  if (!submaps_) return;

  const StageClock::Lap lap(clock_, "meshing");
  const Volume volume = submaps_->fused();
  result.submaps = submaps_->size();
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
