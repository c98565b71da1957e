#pragma once

#include <memory>
#include <mutex>

#include "data/run_result.h"
#include "objects/object_map.h"
#include "pipeline/dense_task.h"
#include "pipeline/stage_clock.h"

namespace sigmaslam {

class Detector;

/// Builds the object map from the tasks' depth, and from their detections or its own detector's.
class ObjectStage {
 public:
  /// Throws InputError for a detector that cannot be used.
  ObjectStage(const Rig& rig, const ObjectOptions& options, StageClock& clock,
              const std::string& device = "cpu");
  ~ObjectStage();

  /// Whether the frame could serve it. One thread calls this for each frame in turn, also while
  /// process() runs.
  [[nodiscard]] bool wants(const Frame& frame, bool is_keyframe);

  void process(DenseTask& task);

  /// As ObjectMap's.
  void adopt(const MapPart& objects, const KeyframePoses& poses, RunId run);
  [[nodiscard]] std::optional<MapPart> save(RunId run) const;

  void weed(const KeyframePoses& final_poses);
  void finish(const KeyframePoses& final_poses, RunResult& result);

  /// These two may be called from any thread at any time.
  [[nodiscard]] std::vector<MapObject> objects() const;
  [[nodiscard]] FrameAssociations last_frame() const;

 private:
  StageClock& clock_;
  std::unique_ptr<Detector> detector_;
  Stamp detector_interval_ = 0;
  std::optional<Stamp> last_wanted_;

  mutable std::mutex mutex_;  // of all below
  ObjectMap objects_;
  FrameAssociations last_frame_;
};

}  // namespace sigmaslam
