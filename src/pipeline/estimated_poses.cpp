#include "odometry/odometry.h"
#include "pipeline/pose_source.h"

namespace sigmaslam {
namespace {

class EstimatedPoses : public PoseSource {
 public:
  EstimatedPoses(const Rig& rig, const SlamOptions& options, StageClock& clock)
      : odometry_(rig, options.odometry), clock_(clock) {}

  void add(const ImuSample& sample) override { odometry_.add(sample); }

  Estimate locate(const Frame& frame) override {
    const Estimate estimate = clock_.time("odometry", [&] { return odometry_.process(frame); });
    odometry_.take_links();
    odometry_.take_retired();
    return estimate;
  }

  [[nodiscard]] KeyframePoses keyframe_poses() const override { return odometry_.keyframe_poses(); }

  void finish(RunResult& result) override {
    result.rig = odometry_.refined_rig();
    result.trajectory = odometry_.trajectory(keyframe_poses());
    result.keyframes = keyframe_poses().size();
  }

 private:
  Odometry odometry_;
  StageClock& clock_;
};

}  // namespace

std::unique_ptr<PoseSource> estimated_poses(const Rig& rig, const SlamOptions& options,
                                            StageClock& clock) {
  return std::make_unique<EstimatedPoses>(rig, options, clock);
}

}  // namespace sigmaslam
