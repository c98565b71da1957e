#include <fmt/format.h>

#include <Eigen/LU>

#include "base/quantile.h"
#include "pipeline/pose_source.h"

namespace sigmaslam {
namespace {

class GivenPoses : public PoseSource {
 public:
  GivenPoses(Rig rig, Trajectory poses) : rig_(std::move(rig)), poses_(std::move(poses)) {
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
    // Given poses never move, so the first can carry everything.
    return {frame.stamp, TrackingStatus::kTracking, *pose, Mat6::Zero(),
            0,           used_[0].world_from_body,  {},    *pose};
  }

  [[nodiscard]] KeyframePoses keyframe_poses() const override { return {}; }

  void finish(RunResult& result) override {
    constexpr double kLevelCosine = 0.9;  // an estimate this near to z means that z is up
    result.rig = rig_;
    result.given_poses = true;
    if (is_coarse_) {
      result.warnings.push_back(
          fmt::format("the given poses are {:.2g} s apart, and the map is only as good as straight "
                      "lines between them",
                      to_seconds(spacing_)));
    }
    result.trajectory = used_;
    const Vec3 up = (accel_sum_.isZero() ? up_by_camera() : accel_sum_).normalized();
    result.up = up.z() > kLevelCosine || used_.empty() ? Vec3::UnitZ() : up;
  }

 private:
  static constexpr Stamp kFineSpacing = 550 * kMillisecond;

  /// A longer one is a drop-out, across which interpolation would only be a guess.
  [[nodiscard]] Stamp longest_gap() const { return std::max(kFineSpacing, 2 * spacing_); }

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
};

}  // namespace

std::unique_ptr<PoseSource> given_poses(const Rig& rig, Trajectory poses) {
  return std::make_unique<GivenPoses>(rig, std::move(poses));
}

}  // namespace sigmaslam
