#pragma once

#include <memory>
#include <optional>

#include "depth/depth_estimator.h"
#include "objects/object_map.h"
#include "pipeline/depth_mask.h"
#include "pipeline/job.h"
#include "pipeline/pose_source.h"
#include "submaps/submap_set.h"

namespace sigmaslam {

/// The work that needs depth. One frame's depth is computed while the one before is mapped, and
/// both beside the tracking of later frames.
class DenseMapper {
 public:
  DenseMapper(const Rig& rig, const SlamOptions& options, StageClock& clock);

  /// Takes up the frame if the map or the objects are due for one.
  void offer(const Frame& frame, const Estimate& estimate, const PoseSource& poses);

  /// Fills in the mesh, the grid and the objects. Needs the result's up direction.
  void finish(const KeyframePoses& final_poses, RunResult& result);

 private:
  /// Lets events through at no more than a rate, whatever their jitter.
  class Throttle {
   public:
    explicit Throttle(double rate) : period_(from_seconds(0.95 / rate)) {}
    bool admits(Stamp stamp);

   private:
    Stamp period_;
    std::optional<Stamp> last_;
  };

  struct Task {
    Frame frame;
    Estimate estimate;
    KeyframePoses anchors;
    bool for_map = false;
    bool for_objects = false;
    bool follows_loss = false;
    DepthImage depth;
  };

  void start_mapping();
  void map(const Task& task);

  StageClock& clock_;
  HeightBand obstacle_band_;
  std::optional<DepthEstimator> depth_;
  DepthMask mask_;
  std::optional<SubmapSet> submaps_;
  ObjectMap objects_;
  bool wants_map_;
  bool has_detections_ = false;
  bool was_lost_ = false;  // since the last task
  Throttle map_throttle_;
  Throttle object_throttle_;
  std::optional<KeyframeId> anchored_at_;
  std::size_t depth_images_ = 0;
  std::shared_ptr<Task> awaiting_depth_;
  Job depth_job_;  // the jobs come last, so that they end before what they use
  Job map_job_;
};

}  // namespace sigmaslam
