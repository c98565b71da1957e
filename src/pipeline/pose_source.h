#pragma once

#include <memory>

#include "data/constraint.h"
#include "data/frame.h"
#include "data/imu_sample.h"
#include "data/keyframe_record.h"
#include "data/motion.h"
#include "data/run_result.h"
#include "pipeline/map_start.h"
#include "pipeline/slam_options.h"
#include "pipeline/stage_clock.h"
#include "store/stored_map.h"

namespace sigmaslam {

/// Which of a run's pieces of track are known to lie in the map that it started from.
struct Placement {
  bool of_any = false;  // then the world is the map's
  bool of_last = false;
  bool of_all = false;
};

/// Where the pipeline gets its poses: from the estimator, or from the user.
class PoseSource {
 public:
  virtual ~PoseSource() = default;

  virtual void add(const ImuSample& sample) = 0;
  virtual void add(const Constraint& constraint) = 0;
  virtual Estimate locate(const Frame& frame) = 0;

  /// The keyframe that the last frame became, or null.
  [[nodiscard]] virtual const KeyframeRecord* new_keyframe() const = 0;

  [[nodiscard]] virtual Motion motion() const = 0;
  [[nodiscard]] virtual Placement placement() const = 0;

  /// These two are in the world of the last estimate. If that is the map's, the first has the map's
  /// keyframes too, and the second leaves out the pieces that are not in it.
  [[nodiscard]] virtual KeyframePoses keyframe_poses() const = 0;
  [[nodiscard]] virtual Trajectory trajectory() const = 0;

  /// The two ends of each loop that stands, the newer first.
  [[nodiscard]] virtual std::vector<std::pair<KeyframeId, KeyframeId>> loops() const = 0;

  /// Those that the loop search of a live run had no time for.
  [[nodiscard]] virtual std::size_t shed_keyframes() const { return 0; }

  /// Waits for the work beside tracking, but changes no later result.
  virtual RunChart chart() = 0;

  /// Fills in the final trajectory, the rig, the up direction and the count of keyframes.
  virtual void finish(RunResult& result) = 0;
};

std::unique_ptr<PoseSource> estimated_poses(const Rig& rig, const SlamOptions& options,
                                            const MapStart& start, StageClock& clock);

std::unique_ptr<PoseSource> given_poses(const Rig& rig, Trajectory poses,
                                        const SlamOptions& options, const MapStart& start,
                                        StageClock& clock);

}  // namespace sigmaslam
