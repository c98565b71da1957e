#include "pipeline/dense_mapper.h"

#include <malloc.h>

#include "inference/model.h"
#include "pipeline/depth_stage.h"
#include "pipeline/map_stage.h"
#include "pipeline/object_stage.h"

namespace sigmaslam {

DenseMapper::DenseMapper(const Rig& rig, const SlamOptions& options, StageClock& clock)
    : objects_(std::make_unique<ObjectStage>(rig, options.objects, clock, options.depth.device)),
      has_work_(options.dense.enabled),
      live_(options.live),
      map_throttle_(options.dense.rate),
      object_throttle_(options.dense.object_rate),
      next_(std::make_shared<DenseTask>()),
      depth_job_(live_),
      sweep_job_(live_),
      map_job_(live_) {
  require_device(options.depth.device);
  if (options.dense.enabled || options.has_detections) {
    depth_ = std::make_unique<DepthStage>(rig, options.depth, clock);
  }
  if (options.dense.enabled) map_ = std::make_unique<MapStage>(options.map, clock);
}

DenseMapper::~DenseMapper() = default;

void DenseMapper::offer(const Frame& frame, const Estimate& estimate, PoseSource& poses) {
  const KeyframeRecord* keyframe = poses.new_keyframe();
  const bool is_of_use = objects_->wants(frame, keyframe != nullptr);
  has_work_ |= is_of_use;
  if (!has_work_ || !depth_) return;
  if (live_) advance(poses);
  if (keyframe) next_->keyframes.push_back(*keyframe);
  next_->follows_loss |= estimate.status == TrackingStatus::kLost;
  if (estimate.status != TrackingStatus::kTracking) return;
  // Only keyframes give map factors.
  next_->for_map = map_ && map_throttle_.is_due(frame.stamp, keyframe != nullptr);
  next_->for_objects = is_of_use && object_throttle_.is_due(frame.stamp);
  if (!next_->for_map && !next_->for_objects) return;

  if (live_ && in_depth_) {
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
  advance(poses, task);
}

void DenseMapper::wait_for_all() {
  for (Job* job : {&map_job_, &sweep_job_, &depth_job_}) job->wait();
}

void DenseMapper::advance(PoseSource& poses, std::shared_ptr<DenseTask> arriving) {
  if (!live_) wait_for_all();
  const auto is_done = [](const std::shared_ptr<DenseTask>& task, Job& job) {
    if (!task || job.is_busy()) return false;
    job.wait();
    return true;
  };
  if (is_done(in_mapping_, map_job_)) {
    for (const Constraint& constraint : in_mapping_->constraints) poses.add(constraint);
    depth_images_ += in_mapping_->depth.depth.empty() ? 0 : 1;
    in_mapping_.reset();
  }
  const bool maps = !in_mapping_ && is_done(in_sweep_, sweep_job_);
  if (maps) in_mapping_ = std::exchange(in_sweep_, nullptr);
  const bool sweeps = !in_sweep_ && is_done(in_depth_, depth_job_);
  if (sweeps) in_sweep_ = std::exchange(in_depth_, nullptr);

  // The longest job goes first: that is the one that another thread will take.
  if (arriving) {
    in_depth_ = std::move(arriving);
    depth_job_.start([this, task = in_depth_] { depth_->add_own_depth(*task); });
  }
  if (sweeps) sweep_job_.start([this, task = in_sweep_] { depth_->add_multi_view(*task); });
  if (maps) {
    map_job_.start([this, task = in_mapping_] {
      if (map_) map_->process(*task);
      objects_->process(*task);
    });
  }
}

void DenseMapper::flush(PoseSource& poses) {
  while (in_depth_ || in_sweep_ || in_mapping_) {
    wait_for_all();
    advance(poses);
  }
}

void DenseMapper::close(PoseSource& poses) {
  flush(poses);
  depth_.reset();
  malloc_trim(0);  // meshing's large blocks would not fit the holes
}

void DenseMapper::finish(const KeyframePoses& final_poses, RunResult& result) {
  result.depth_images = depth_images_;
  objects_->weed(final_poses);
  objects_->finish(final_poses, result);
  if (map_) map_->finish(final_poses, result);
}

}  // namespace sigmaslam
