#pragma once

#include <memory>

#include "data/constraint.h"
#include "data/frame.h"
#include "data/imu_sample.h"
#include "data/keyframe_record.h"
#include "data/run_result.h"
#include "pipeline/slam_options.h"
#include "pipeline/stage_clock.h"

namespace sigmaslam {

/// Where the pipeline gets its poses: from the estimator, or from the user.
class PoseSource {
 public:
  virtual ~PoseSource() = default;

  virtual void add(const ImuSample& sample) = 0;
  virtual void add(const Constraint& constraint) = 0;
  virtual Estimate locate(const Frame& frame) = 0;

  /// The keyframe that the last frame became, or null.
  [[nodiscard]] virtual const KeyframeRecord* new_keyframe() const = 0;

  /// The keyframes that may have moved, in the world of the last estimate.
  [[nodiscard]] virtual KeyframePoses keyframe_poses() const = 0;

  /// Fills in the final trajectory, the rig, the up direction and the count of keyframes.
  virtual void finish(RunResult& result) = 0;
};

std::unique_ptr<PoseSource> estimated_poses(const Rig& rig, const SlamOptions& options,
                                            StageClock& clock);

std::unique_ptr<PoseSource> given_poses(const Rig& rig, Trajectory poses);

}  // namespace sigmaslam
