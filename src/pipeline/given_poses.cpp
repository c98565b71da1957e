#include <fmt/format.h>

#include <Eigen/LU>

#include "base/quantile.h"
#include "odometry/odometry.h"
#include "pipeline/pose_source.h"
#include "places/glancer.h"

namespace sigmaslam {
namespace {

class GivenPoses : public PoseSource {
 public:
  GivenPoses(Rig rig, Trajectory poses, const SlamOptions& options, const StoredMap* map,
             StageClock& clock)
      : rig_(std::move(rig)),
        poses_(std::move(poses)),
        glancer_(rig_),
        options_(options),
        clock_(clock) {
    if (map != nullptr) {
      keyframes_ = map->graph.poses;
      map_up_ = map->up;
      for (const Place& place : map->places) visited_.push_back(keyframes_.at(place.keyframe));
    }
    std::vector<Stamp> spacings;
    for (std::size_t i = 1; i < poses_.size(); ++i)
      spacings.push_back(poses_[i].stamp - poses_[i - 1].stamp);
    if (!spacings.empty()) spacing_ = quantile(spacings, 0.5);
  }

  void add(const ImuSample& sample) override {
    if (const auto pose = pose_at(poses_, sample.stamp, longest_gap()); pose && rig_.imu) {
      accel_sum_ += pose->so3() * (rig_.imu->body_from_imu.so3() * sample.accel);
    }
  }

  void add(const Constraint& /*constraint*/) override {}  // given poses never move

  [[nodiscard]] const KeyframeRecord* new_keyframe() const override { return nullptr; }

  Estimate locate(const Frame& frame) override {
    const auto pose = pose_at(poses_, frame.stamp + rig_.time_offset, longest_gap());
    if (!pose) return {frame.stamp, TrackingStatus::kLost};
    is_coarse_ |= spacing_ > kFineSpacing && !pose_at(poses_, frame.stamp + rig_.time_offset, 0);
    used_.push_back({frame.stamp, *pose});
    if (stamps_.empty()) add_keyframe();
    if (sees_scale(rig_)) clock_.time("places", [&] { remember_if_new(frame); });
    // Given poses never move, so the first can carry everything.
    return {frame.stamp, TrackingStatus::kTracking, *pose, Mat6::Zero(),
            0,           used_[0].world_from_body,  {},    *pose};
  }

  [[nodiscard]] KeyframePoses keyframe_poses() const override { return keyframes_; }
  [[nodiscard]] Trajectory trajectory() const override { return used_; }
  [[nodiscard]] Motion motion() const override { return {.time_offset = rig_.time_offset}; }
  [[nodiscard]] Placement placement() const override { return {true, true, true}; }
  [[nodiscard]] std::vector<std::pair<KeyframeId, KeyframeId>> loops() const override { return {}; }

  RunChart chart() override {
    RunChart chart{{.given_poses = true, .rig = rig_}, {keyframes_}, stamps_, places_, used_, up()};
    const Mat6 sure = 1e-10 * Mat6::Identity();  // a merge does not bend given poses
    for (const auto& [id, stamp] : stamps_) {
      if (keyframes_.contains(id - 1)) chart.graph.edges.push_back({id, id - 1, {}, sure});
    }
    return chart;
  }

  void finish(RunResult& result) override {
    result.rig = rig_;
    result.given_poses = true;
    if (is_coarse_) {
      result.warnings.push_back(
          fmt::format("the given poses are {:.2g} s apart, and the map is only as good as straight "
                      "lines between them",
                      to_seconds(spacing_)));
    }
    result.trajectory = used_;
    result.up = up();
    result.places = places_.size();
  }

 private:
  static constexpr Stamp kFineSpacing = 550 * kMillisecond;

  /// A longer one is a drop-out, across which interpolation would only be a guess.
  [[nodiscard]] Stamp longest_gap() const { return std::max(kFineSpacing, 2 * spacing_); }

  [[nodiscard]] Vec3 up() const {
    constexpr double kLevelCosine = 0.9;  // an estimate this near to z means that z is up
    const Vec3 up = (accel_sum_.isZero() ? up_by_camera() : accel_sum_).normalized();
    return map_up_.value_or(up.z() > kLevelCosine || used_.empty() ? Vec3::UnitZ() : up);
  }

  /// Makes the last frame one, unless it is already.
  KeyframeId add_keyframe() {
    if (stamps_.empty() || stamps_.rbegin()->second != used_.back().stamp) {
      keyframes_[std::ssize(stamps_)] = used_.back().world_from_body;
      stamps_.emplace(stamps_.size(), used_.back().stamp);
    }
    return stamps_.rbegin()->first;
  }

  /// So that a later run can relocalise in the map. A place's landmarks are those that an odometry
  /// would start with at this frame.
  void remember_if_new(const Frame& frame) {
    const Pose& pose = used_.back().world_from_body;
    const double spacing = 2 * options_.loops.place_spacing;
    const auto is_near = [&](const Pose& other) {
      const double shift = (other.translation() - pose.translation()).norm() * inverse_range_;
      return shift < spacing && shift + difference(other, pose).tail<3>().norm() < spacing;
    };
    if (std::any_of(visited_.rbegin(), visited_.rend(), is_near)) return;
    visited_.push_back(pose);

    Odometry odometry({rig_.cameras}, options_.odometry);
    odometry.process(frame);
    if (!odometry.last_keyframe()) return;
    std::vector<Place::Point> points = glancer_.usable_points(*odometry.last_keyframe());
    if (points.size() < Glancer::kFewestPoints) return;
    inverse_range_ = mean_inverse_range(points);
    places_.push_back(Place::of(
        add_keyframe(), glancer_.glance_at(*odometry.last_keyframe(), frame), std::move(points)));
  }

  /// Cameras pitch far more than they roll: up is across their x axes, and otherwise near -y.
  [[nodiscard]] Vec3 up_by_camera() const {
    Mat3 sideways = Mat3::Zero();
    Vec3 upward = Vec3::Zero();
    for (const StampedPose& pose : used_) {
      const Mat3 axes = (pose.world_from_body * rig_.cameras[0].body_from_camera).rotationMatrix();
      sideways += axes.col(0) * axes.col(0).transpose() + 0.01 * Mat3::Identity();
      upward -= axes.col(1);
    }
    return sideways.inverse() * upward;
  }

  Rig rig_;
  Trajectory poses_;
  Trajectory used_;
  Stamp spacing_ = 0;  // the usual one
  bool is_coarse_ = false;
  Vec3 accel_sum_ = Vec3::Zero();
  std::optional<Vec3> map_up_;

  Glancer glancer_;
  SlamOptions options_;
  StageClock& clock_;
  KeyframePoses keyframes_;             // the map's too
  std::map<KeyframeId, Stamp> stamps_;  // of the run's own
  std::vector<Place> places_;
  std::vector<Pose> visited_;  // where a place was made, or tried
  double inverse_range_ = 1;   // of the last place's landmarks, 1 / m
};

}  // namespace

std::unique_ptr<PoseSource> given_poses(const Rig& rig, Trajectory poses,
                                        const SlamOptions& options, const MapStart& start,
                                        StageClock& clock) {
  return std::make_unique<GivenPoses>(rig, std::move(poses), options, start.map.get(), clock);
}

}  // namespace sigmaslam
