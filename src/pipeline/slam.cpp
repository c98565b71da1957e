#include "pipeline/slam.h"

#include <fmt/format.h>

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
  dense_->flush(*poses_);
  poses_->finish(result_);
  dense_->finish(poses_->keyframe_poses(), result_);
  constexpr double kUsualShare = 0.9;
  if (static_cast<double>(result_.trajectory.size()) <
      kUsualShare * static_cast<double>(result_.causal.size())) {
    result_.warnings.push_back(
        fmt::format("{} of {} frames have no pose: {}",
                    result_.causal.size() - result_.trajectory.size(), result_.causal.size(),
                    result_.given_poses ? "the given poses do not cover them"
                                        : "tracking had not started, or was lost"));
  }
  result_.stages = clock_.stages();
  return std::move(result_);
}

}  // namespace sigmaslam
