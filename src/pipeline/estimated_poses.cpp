#include <fmt/format.h>

#include "adjustment/adjustment.h"
#include "loops/loop_closer.h"
#include "odometry/odometry.h"
#include "pipeline/job.h"
#include "pipeline/pose_source.h"

namespace sigmaslam {
namespace {

class EstimatedPoses : public PoseSource {
 public:
  EstimatedPoses(const Rig& rig, const SlamOptions& options, StageClock& clock)
      : odometry_(rig, options.odometry), clock_(clock) {
    if (options.loops.enabled) loops_.emplace(rig, options.loops);
  }

  void add(const ImuSample& sample) override { odometry_.add(sample); }

  void add(const Constraint& constraint) override {
    odometry_.add(constraint);
    if (loops_) archive_.constraints.push_back(constraint);
  }

  [[nodiscard]] const KeyframeRecord* new_keyframe() const override {
    return odometry_.last_keyframe() ? &*odometry_.last_keyframe() : nullptr;
  }

  Estimate locate(const Frame& frame) override {
    const Estimate estimate = clock_.time("odometry", [&] { return odometry_.process(frame); });
    archive(odometry_.take_retired());
    if (odometry_.last_keyframe()) look_for_loop(frame, estimate);
    return correction_.apply(estimate);
  }

  [[nodiscard]] KeyframePoses keyframe_poses() const override {
    return adjusted_ ? *adjusted_ : correction_.apply(odometry_.keyframe_poses());
  }

  void finish(RunResult& result) override {
    result.rig = odometry_.refined_rig();
    odometry_.report(result.skips, result.warnings);
    if (loops_) {
      loop_job_.wait();
      clock_.time("loops", [&] { loops_->finish(); });
      correction_ = loops_->correction();
      result.loops = loops_->loop_count();
      archive(odometry_.recent_keyframes());
      for (const LoopSighting& seen : loops_->sightings()) archive_.add(seen);
      adjusted_ =
          clock_.time("adjustment", [&] { return adjust(result.rig, archive_, keyframe_poses()); });
    }
    result.trajectory = odometry_.trajectory(keyframe_poses());
    result.keyframes = keyframe_poses().size();
    if (const int apart = odometry_.tracked_pieces() - archive_.joins(); apart > 1) {
      result.warnings.push_back(fmt::format(
          "tracking was lost, and the result is in {} pieces that no loop joins: where each lies "
          "after the first is only a guess, in the trajectory and in the map",
          apart));
    }
  }

 private:
  void archive(std::vector<RetiredKeyframe> keyframes) {
    if (!loops_) return;
    for (RetiredKeyframe& keyframe : keyframes) archive_.add(std::move(keyframe));
  }

  /// The search runs beside tracking, and what it finds applies from the next keyframe on.
  void look_for_loop(const Frame& frame, const Estimate& estimate) {
    std::vector<KeyframeLink> links = odometry_.take_links();
    if (!loops_) return;
    archive_.links.insert(archive_.links.end(), links.begin(), links.end());
    loop_job_.wait();
    correction_ = loops_->correction();
    const auto news = std::make_shared<KeyframeNews>(KeyframeNews{
        *odometry_.last_keyframe(), frame, estimate, std::move(links), odometry_.keyframe_poses()});
    loop_job_.start([this, news] { clock_.time("loops", [&] { loops_->add(std::move(*news)); }); });
  }

  Odometry odometry_;
  StageClock& clock_;

  std::optional<LoopCloser> loops_;
  Correction correction_;
  Archive archive_;
  std::optional<KeyframePoses> adjusted_;
  Job loop_job_;  // last, so that it ends before what it uses
};

}  // namespace

std::unique_ptr<PoseSource> estimated_poses(const Rig& rig, const SlamOptions& options,
                                            StageClock& clock) {
  return std::make_unique<EstimatedPoses>(rig, options, clock);
}

}  // namespace sigmaslam
