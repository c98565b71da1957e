#include <fmt/format.h>

#include "adjustment/adjustment.h"
#include "loops/loop_closer.h"
#include "odometry/odometry.h"
#include "pipeline/job.h"
#include "pipeline/keyframe_queue.h"
#include "pipeline/pose_source.h"

namespace sigmaslam {
namespace {

KnownMap known_map(const MapStart& start) {
  if (!start.map) return {};
  return {start.map->graph, start.map->places, start.localise_only};
}

class EstimatedPoses : public PoseSource {
 public:
  EstimatedPoses(const Rig& rig, const SlamOptions& options, const MapStart& start,
                 StageClock& clock)
      : rig_(rig),
        odometry_(rig, options.odometry),
        clock_(clock),
        start_(start),
        adjusts_(options.loops.enabled && !start.localise_only),
        refines_cameras_(options.odometry.refine_calibration && rig.imu),
        loops_(rig, options.loops, known_map(start)),
        loop_job_(options.live) {}

  void add(const ImuSample& sample) override { odometry_.add(sample); }

  void add(const Constraint& constraint) override {
    if (constraint.anchor >= 0) odometry_.add(constraint);
    if (constraint.anchor >= 0 && adjusts_) archive_.constraints.push_back(constraint);
    constraints_.push_back(constraint);
  }

  Estimate locate(const Frame& frame) override {
    const Estimate estimate = clock_.time("odometry", [&] { return odometry_.process(frame); });
    archive(odometry_.take_retired());
    if (odometry_.last_keyframe()) look_for_loop(frame, estimate);
    if (estimate.has_pose()) tracked_pieces_.insert(piece_at(frame.stamp));
    return correction_.apply(estimate);
  }

  [[nodiscard]] const KeyframeRecord* new_keyframe() const override {
    return odometry_.last_keyframe() ? &*odometry_.last_keyframe() : nullptr;
  }

  [[nodiscard]] Motion motion() const override { return odometry_.motion(); }

  [[nodiscard]] Placement placement() const override {
    const std::set<int>& placed = correction_.pieces_in_map;
    if (placed.empty()) return {};
    return {true, placed.contains(pieces_.rbegin()->second),
            std::ranges::includes(placed, tracked_pieces_)};
  }

  [[nodiscard]] KeyframePoses keyframe_poses() const override { return poses_by(correction_); }

  [[nodiscard]] Trajectory trajectory() const override {
    return trajectory_by(correction_, keyframe_poses());
  }

  [[nodiscard]] std::vector<std::pair<KeyframeId, KeyframeId>> loops() const override {
    return correction_.loops;
  }

  [[nodiscard]] std::size_t shed_keyframes() const override { return queued_.shed(); }

  RunChart chart() override {
    catch_up();
    RunChart chart{{.rig = odometry_.refined_rig()}, {poses_by(loops_.correction())}, stamps_};
    chart.graph.knows_gravity = chart.run.rig.imu.has_value();
    const FitEdges edges = loops_.graph().edges(chart.graph.poses);
    for (const Relation* edge : edges.relations()) chart.graph.edges.push_back(*edge);
    chart.places = loops_.new_places();
    chart.trajectory = trajectory_by(loops_.correction(), chart.graph.poses);
    return chart;
  }

  void finish(RunResult& result) override {
    odometry_.report(result.skips, result.warnings);
    catch_up();
    clock_.time("loops", [&] { loops_.finish(); });
    correction_ = loops_.correction();
    final_ = adjusts_ ? adjusted_shape() : odometry_.keyframe_poses();
    if (placement().of_any) place_in_map(result);
    result.rig = odometry_.refined_rig();
    result.trajectory = trajectory();
    result.keyframes = stamps_.size();
    result.places = loops_.new_places().size();
    for (const auto& [newer, older] : correction_.loops) {
      ++(older < 0 ? result.start_map->ties : result.loops);
    }
    const int apart = odometry_.tracked_pieces() - archive_.joins();
    if (apart > 1 && !start_.map) {
      result.warnings.push_back(fmt::format(
          "tracking was lost, and the result is in {} pieces that no loop joins: where each lies "
          "after the first is only a guess, in the trajectory and in the map",
          apart));
    }
  }

 private:
  [[nodiscard]] int piece_at(Stamp stamp) const {
    return std::prev(pieces_.upper_bound(stamp))->second;
  }

  [[nodiscard]] KeyframePoses poses_by(const Correction& correction) const {
    if (final_) return *final_;
    KeyframePoses poses = correction.apply(odometry_.keyframe_poses());
    if (!correction.pieces_in_map.empty()) poses.merge(KeyframePoses(start_.map->graph.poses));
    return poses;
  }

  [[nodiscard]] Trajectory trajectory_by(const Correction& correction,
                                         const KeyframePoses& poses) const {
    Trajectory frames = odometry_.trajectory(poses);
    if (correction.pieces_in_map.empty()) return frames;
    std::erase_if(frames, [&](const StampedPose& frame) {
      return !correction.pieces_in_map.contains(piece_at(frame.stamp));
    });
    return frames;
  }

  void archive(std::vector<RetiredKeyframe> keyframes) {
    if (!adjusts_) return;
    for (RetiredKeyframe& keyframe : keyframes) archive_.add(std::move(keyframe));
  }

  /// The search runs beside tracking, and what it finds applies from the next keyframe on. In a
  /// live run, keyframes queue up while it is busy.
  void look_for_loop(const Frame& frame, const Estimate& estimate) {
    const KeyframeRecord& record = *odometry_.last_keyframe();
    stamps_[record.id] = record.stamp;
    if (pieces_.empty() || pieces_.rbegin()->second != record.piece) {
      pieces_[record.stamp] = record.piece;
    }
    std::vector<KeyframeLink> links = odometry_.take_links();
    if (adjusts_) archive_.links.insert(archive_.links.end(), links.begin(), links.end());
    queued_.push({record, frame, estimate, std::move(links), std::exchange(constraints_, {}),
                  odometry_.keyframe_poses()});
    if (loop_job_.is_busy()) return;
    loop_job_.wait();
    correction_ = loops_.correction();
    start_search();
  }

  void start_search() {
    const auto batch = std::make_shared<std::vector<KeyframeNews>>(queued_.take());
    loop_job_.start([this, batch] {
      for (KeyframeNews& news : *batch) clock_.time("loops", [&] { loops_.add(std::move(news)); });
    });
  }

  void catch_up() {
    start_search();
    loop_job_.wait();
  }

  /// The run by its own measurements, in its own frame: there gravity is as its IMU has it.
  KeyframePoses adjusted_shape() {
    archive(odometry_.recent_keyframes());
    for (const LoopSighting& seen : loops_.sightings()) archive_.add(seen);
    KeyframePoses poses = correction_.apply(odometry_.keyframe_poses());
    if (placement().of_any) {
      const Pose own_from_map = correction_.keyframes.front().inverse();
      for (auto& [id, pose] : poses) pose = own_from_map * pose;
    }
    const StageClock::Lap lap(clock_, "adjustment");
    const Refinement refinement = odometry_.has_replaced_calibration() ? Refinement::kImuToo
                                  : refines_cameras_                   ? Refinement::kAmongCameras
                                                                       : Refinement::kNothing;
    poses = adjust(rig_, archive_, std::move(poses), refinement);
    odometry_.adopt(archive_.mountings);
    return poses;
  }

  void place_in_map(RunResult& result) {
    const StageClock::Lap lap(clock_, "loops");
    MapFit fit = place_run(start_.map->graph, loops_.graph().edges(*final_), adjusts_);
    final_ = std::move(fit.poses);
    if (fit.has_bent_map) {
      result.warnings.emplace_back(
          "the run closed a loop that the map had left open, so parts of the map have moved");
    }
  }

  Rig rig_;
  Odometry odometry_;
  StageClock& clock_;
  MapStart start_;
  bool adjusts_;
  bool refines_cameras_;  // the window saw more views, so this only serves to undo an IMU's pull
  std::map<KeyframeId, Stamp> stamps_;
  std::map<Stamp, int> pieces_;  // by their starts
  std::set<int> tracked_pieces_;

  std::vector<Constraint> constraints_;  // since the last keyframe
  KeyframeQueue queued_;
  LoopCloser loops_;
  Correction correction_;
  Archive archive_;
  std::optional<KeyframePoses> final_;
  Job loop_job_;  // last, so that it ends before what it uses
};

}  // namespace

std::unique_ptr<PoseSource> estimated_poses(const Rig& rig, const SlamOptions& options,
                                            const MapStart& start, StageClock& clock) {
  return std::make_unique<EstimatedPoses>(rig, options, start, clock);
}

}  // namespace sigmaslam
