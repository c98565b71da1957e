#include "pipeline/slam.h"

#include "pipeline/dense_mapper.h"
#include "pipeline/pose_source.h"

namespace sigmaslam {

Slam::Slam(const Rig& rig, const SlamOptions& options, std::optional<Trajectory> poses)
    : poses_(poses ? given_poses(rig, std::move(*poses)) : estimated_poses(rig, options, clock_)),
      dense_(std::make_unique<DenseMapper>(rig, options, clock_)) {}

Slam::~Slam() = default;

void Slam::add(const ImuSample& sample) {
  ++result_.imu_samples;
  poses_->add(sample);
}

Estimate Slam::add(const Frame& frame) {
  const Estimate& estimate = result_.causal.emplace_back(poses_->locate(frame));
  dense_->offer(frame, estimate, *poses_);
  return estimate;
}

RunResult Slam::finish() {
  poses_->finish(result_);
  dense_->finish(poses_->keyframe_poses(), result_);
  result_.stages = clock_.stages();
  return std::move(result_);
}

}  // namespace sigmaslam
