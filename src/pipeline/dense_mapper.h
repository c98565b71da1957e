#pragma once

#include <memory>
#include <optional>

#include "pipeline/dense_task.h"
#include "pipeline/job.h"
#include "pipeline/pose_source.h"

namespace sigmaslam {

class DepthStage;
class MapStage;
class ObjectStage;

/// Schedules the work that needs depth. Three frames are under way at once, beside the tracking of
/// later ones: one gets its own depth, one its multi-view depth, and one enters the maps.
class DenseMapper {
 public:
  DenseMapper(const Rig& rig, const SlamOptions& options, StageClock& clock);
  ~DenseMapper();

  /// Takes up the frame if the map or the objects are due for one, and hands `poses` what the
  /// stages have found in earlier ones.
  void offer(const Frame& frame, const Estimate& estimate, PoseSource& poses);

  /// Waits until every frame that was taken up is in the maps.
  void flush(PoseSource& poses);

  /// As flush(), and frees the networks and their buffers. No frame may be offered after it.
  void close(PoseSource& poses);

  /// Waits until the maps can be read. Unlike flush(), it changes no later result.
  void settle() { map_job_.wait(); }

  /// After close(). Fills in the mesh, the grid and the objects. Needs the result's up direction.
  void finish(const KeyframePoses& final_poses, RunResult& result);

  /// The frames that were due for the maps while a live run had no time for them.
  [[nodiscard]] std::size_t shed_frames() const { return shed_frames_; }

  /// Null without a dense map.
  [[nodiscard]] MapStage* map() { return map_.get(); }
  [[nodiscard]] ObjectStage& objects() { return *objects_; }

 private:
  /// Lets events through at no more than a rate, whatever their jitter.
  class Throttle {
   public:
    explicit Throttle(double rate) : period_(from_seconds(0.95 / rate)) {}

    /// An event that may be early takes the place of the next one.
    [[nodiscard]] bool is_due(Stamp stamp, bool may_be_early = false) const {
      return !due_ || stamp >= *due_ - (may_be_early ? period_ : 0);
    }
    void note(Stamp stamp) { due_ = std::max(due_.value_or(stamp), stamp) + period_; }

   private:
    Stamp period_;
    std::optional<Stamp> due_;
  };

  /// Moves each task on whose work is done, and whose next place is free. Unless the run is live
  /// that is all of them, since it waits. `arriving` needs a free first place.
  void advance(PoseSource& poses, std::shared_ptr<DenseTask> arriving = nullptr);
  void wait_for_all();

  std::unique_ptr<DepthStage> depth_;  // null if nothing needs it
  std::unique_ptr<MapStage> map_;
  std::unique_ptr<ObjectStage> objects_;
  bool has_work_;
  bool live_;
  std::size_t shed_frames_ = 0;
  Throttle map_throttle_;
  Throttle object_throttle_;
  std::size_t depth_images_ = 0;
  std::shared_ptr<DenseTask> next_;  // gathers what happens between tasks
  std::shared_ptr<DenseTask> in_depth_;
  std::shared_ptr<DenseTask> in_sweep_;
  std::shared_ptr<DenseTask> in_mapping_;
  Job depth_job_;  // the jobs come last, so that they end before what they use
  Job sweep_job_;
  Job map_job_;
};

}  // namespace sigmaslam
