#pragma once

#include <memory>
#include <mutex>

#include "data/run_result.h"
#include "pipeline/dense_task.h"
#include "pipeline/stage_clock.h"
#include "submaps/map_aligner.h"

namespace sigmaslam {

/// Builds the dense map from the tasks' depth.
class MapStage {
 public:
  MapStage(const MapOptions& options, StageClock& clock);

  /// See SubmapSet.
  void adopt(std::span<const MapPart> submaps, const KeyframePoses& poses);
  [[nodiscard]] std::vector<MapPart> save(RunId run) const { return snapshot()->save(run); }

  void process(DenseTask& task);

  /// The map as of now, from any thread. It never changes, so mapping does not wait for its
  /// readers.
  [[nodiscard]] std::shared_ptr<const SubmapSet> snapshot() const;

  /// Ends with fill_in_map(). No task may follow.
  void finish(const KeyframePoses& final_poses, RunResult& result, double resolution = 0);

 private:
  void integrate(DenseTask& task);

  /// Lets the holder change the submaps.
  [[nodiscard]] std::unique_lock<std::mutex> begin_change();

  StageClock& clock_;
  SubmapSet submaps_;
  std::optional<MapAligner> aligner_;  // from the first keyframe on: given poses have none
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const SubmapSet> snapshot_;  // null unless it is up to date
};

/// Fills in the mesh, the grid and the octree, none finer than `resolution`, m. Needs the result's
/// up direction.
void fill_in_map(const SubmapSet& submaps, RunResult& result, double resolution = 0);

}  // namespace sigmaslam
