#include "pipeline/dense_mapper.h"

#include "pipeline/depth_stage.h"
#include "pipeline/map_stage.h"
#include "pipeline/object_stage.h"

namespace sigmaslam {

DenseMapper::DenseMapper(const Rig& rig, const SlamOptions& options, StageClock& clock)
    : objects_(std::make_unique<ObjectStage>(rig, options.objects, clock)),
      wants_depth_(options.dense.enabled),
      live_(options.live),
      map_throttle_(options.dense.rate),
      object_throttle_(options.dense.object_rate),
      next_(std::make_shared<DenseTask>()),
      depth_job_(live_),
      map_job_(live_) {
  if (!DepthStage::supports(rig)) return;
  depth_ = std::make_unique<DepthStage>(rig, options.depth, clock);
  if (options.dense.enabled) map_ = std::make_unique<MapStage>(options.map, clock);
}

DenseMapper::~DenseMapper() = default;

void DenseMapper::offer(const Frame& frame, const Estimate& estimate, PoseSource& poses) {
  const KeyframeRecord* keyframe = poses.new_keyframe();
  const bool is_of_use = objects_->wants(frame, keyframe != nullptr);
  wants_depth_ |= is_of_use;
  if (!depth_ || !wants_depth_) return;
  if (live_ && !depth_job_.is_busy() && !map_job_.is_busy()) start_mapping(poses);
  if (keyframe) next_->keyframes.push_back(*keyframe);
  next_->follows_loss |= estimate.status == TrackingStatus::kLost;
  if (estimate.status != TrackingStatus::kTracking) return;
  // Only keyframes give map factors.
  next_->for_map = map_ && map_throttle_.is_due(frame.stamp, keyframe != nullptr);
  next_->for_objects = is_of_use && object_throttle_.is_due(frame.stamp);
  if (!next_->for_map && !next_->for_objects) return;

  if (live_ && awaiting_depth_) {
    ++shed_frames_;
    return;
  }

  const auto task = std::exchange(next_, std::make_shared<DenseTask>());
  if (task->for_map) map_throttle_.note(frame.stamp);
  if (task->for_objects) object_throttle_.note(frame.stamp);
  task->frame = frame;
  task->estimate = estimate;
  task->estimate.world_from_body *= estimate.body_from_stated_body;
  if (!task->keyframes.empty()) task->anchors = poses.keyframe_poses();
  if (!live_) start_mapping(poses);
  ++depth_images_;
  awaiting_depth_ = task;
  depth_job_.start([this, task] { depth_->process(*task); });
}

void DenseMapper::start_mapping(PoseSource& poses) {
  depth_job_.wait();
  finish_mapping(poses);
  in_mapping_ = std::move(awaiting_depth_);
  if (!in_mapping_) return;
  map_job_.start([this, task = in_mapping_] {
    if (map_) map_->process(*task);
    objects_->process(*task);
  });
}

void DenseMapper::finish_mapping(PoseSource& poses) {
  map_job_.wait();
  if (const auto task = std::move(in_mapping_)) {
    for (const Constraint& constraint : task->constraints) poses.add(constraint);
  }
}

void DenseMapper::flush(PoseSource& poses) {
  start_mapping(poses);
  finish_mapping(poses);
}

void DenseMapper::finish(const KeyframePoses& final_poses, RunResult& result) {
  if (!depth_) {
    if (wants_depth_) {
      result.warnings.emplace_back(
          "there is no dense map and there are no objects: the rig has neither a stereo pair nor a "
          "depth sensor");
    }
    return;
  }
  result.depth_images = depth_images_;
  objects_->finish(final_poses, result);
  if (map_) map_->finish(final_poses, result);
}

}  // namespace sigmaslam
