#include "api/extrapolator.h"

#include "api/conversions.h"

namespace sigmaslam::v1 {
namespace {

constexpr Stamp kReach = kSecond;

}  // namespace

Extrapolator::Extrapolator(const core::Rig& rig)
    : body_from_imu_(rig.imu.value_or(RigImu()).body_from_imu),
      samples_(rig.imu.value_or(RigImu()).noise) {}

void Extrapolator::add(const core::ImuSample& sample, Stamp shift) {
  const std::scoped_lock lock(mutex_);
  if (!samples_.add(sample)) return;
  samples_.forget_before(sample.stamp - 2 * kReach);
  shift_ = shift;
}

Estimate Extrapolator::restart(const core::Estimate& estimate, const Motion& motion, Stamp shift) {
  const std::scoped_lock lock(mutex_);
  frame_ = estimate;
  motion_ = motion;
  Estimate result = estimate.has_pose() ? with_velocities(estimate, motion.velocity,
                                                          estimate.stamp + motion.time_offset)
                                        : outward(estimate);
  result.stamp -= shift;
  return result;
}

std::optional<Estimate> Extrapolator::newest() const {
  const std::scoped_lock lock(mutex_);
  if (!frame_.has_pose() || samples_.empty()) return std::nullopt;
  const Stamp begin = frame_.stamp + motion_.time_offset;
  const Stamp end = samples_.newest();
  if (end <= begin || end - begin > kReach) return std::nullopt;

  const core::Pose world_from_imu = frame_.world_from_body * body_from_imu_;
  const core::Mat3 turn = world_from_imu.rotationMatrix();
  const NavState from{world_from_imu, turn * motion_.velocity, motion_.gyro_bias,
                      motion_.accel_bias};
  const Preintegration felt = samples_.integrate(from, begin, end);
  const NavState to = felt.predict(from);

  core::Estimate moved = frame_;
  moved.stamp = end - shift_;
  moved.world_from_body = to.world_from_imu * body_from_imu_.inverse();
  moved.smooth_from_body *= frame_.world_from_body.inverse() * moved.world_from_body;
  Mat15 own = Mat15::Zero();
  own.block<3, 3>(NavState::kVelocity, NavState::kVelocity) =
      turn * motion_.velocity_covariance * turn.transpose();
  const core::Mat6 transport =
      rigid_transport(moved.world_from_body.translation() - frame_.world_from_body.translation());
  moved.covariance = transport * frame_.covariance * transport.transpose() +
                     felt.predict_covariance(from, own).topLeftCorner<6, 6>();
  return with_velocities(moved, to.world_from_imu.so3().inverse() * to.velocity, end);
}

Estimate Extrapolator::with_velocities(const core::Estimate& estimate, const core::Vec3& velocity,
                                       Stamp time) const {
  constexpr Stamp kSmoothing = 5 * kMillisecond;
  const core::Mat3 turn = body_from_imu_.rotationMatrix();
  core::Vec3 rate = core::Vec3::Zero();
  if (!samples_.empty())
    rate = turn * (samples_.mean(time - kSmoothing, time).gyro - motion_.gyro_bias);
  Estimate result = outward(estimate);
  result.velocity = outward(core::Vec3(turn * velocity - rate.cross(body_from_imu_.translation())));
  result.velocity_covariance =
      outward(core::Mat3(turn * motion_.velocity_covariance * turn.transpose()));
  result.angular_velocity = outward(rate);
  return result;
}

}  // namespace sigmaslam::v1
