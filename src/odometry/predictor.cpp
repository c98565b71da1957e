#include "odometry/predictor.h"

#include <Eigen/LU>

namespace sigmaslam {
namespace {

/// A data sheet or a bench test knows nothing of vibration, scale errors or misalignment.
ImuNoise in_service(const ImuNoise& stated) {
  return {.gyro = std::max(stated.gyro, 2.5e-4),
          .accel = std::max(stated.accel, 2e-2),
          .gyro_walk = std::max(stated.gyro_walk, 5e-5),
          .accel_walk = std::max(stated.accel_walk, 3e-3)};
}

Rotation levelled(const Vec3& up) {
  const Vec3 axis = up.cross(Vec3::UnitZ());
  const double angle = std::atan2(axis.norm(), up.z());
  return Rotation::exp(angle * (axis.norm() > 1e-9 ? axis.normalized() : Vec3::UnitX()));
}

}  // namespace

Predictor::Predictor(const Rig& rig) {
  if (rig.imu) imu_.emplace(in_service(rig.imu->noise));
}

bool Predictor::add(const ImuSample& sample) { return !imu_ || imu_->add(sample); }

bool Predictor::has_imu_at(Stamp time) const {
  return imu_ && !imu_->empty() && imu_->newest() > time - 100 * kMillisecond;
}

Vec3 Predictor::gyro_at(Stamp time) const {
  constexpr Stamp kReach = 5 * kMillisecond;  // calms the vibration
  return imu_->mean(time - kReach, time + kReach).gyro;
}

Keyframe Predictor::first(Stamp time, const Mounting& mounting) const {
  Keyframe keyframe;
  keyframe.time = time;
  keyframe.time_offset = mounting.time_offset;
  Pose& pose = keyframe.state.world_from_imu = last_pose_.value_or(Pose());
  if (imu_) {
    pose.so3() =
        levelled(pose.so3() * imu_->mean(time - 100 * kMillisecond, time).accel) * pose.so3();
    keyframe.gyro = gyro_at(time);
  } else if (!last_pose_) {
    const Rotation world_from_camera((Mat3() << 0, 0, 1, -1, 0, 0, 0, -1, 0).finished());
    pose.so3() = world_from_camera * mounting.imu_from_cameras[0].so3().inverse();
  }
  return keyframe;
}

Predictor::Prediction Predictor::predict(Stamp time, const Window& window) const {
  const Keyframe& from = window.newest();
  Prediction predicted;
  Keyframe& to = predicted.keyframe;
  to.id = from.id + 1;
  to.time = time;
  to.time_offset = window.mounting().time_offset;
  Vec6 sigma;
  if (imu_) {
    to.motion = imu_->integrate(from.state, from.time, time);
    to.state = to.motion->predict(from.state);
    to.gyro = gyro_at(time);
    // Vision ties the keyframe to the map, so take its pose as known. Its tilt is not.
    const Mat15& all = window.covariance();
    Mat15 given_pose = Mat15::Zero();
    given_pose.bottomRightCorner<9, 9>() = all.inverse().bottomRightCorner<9, 9>().inverse();
    predicted.local.covariance =
        to.motion->predict_covariance(from.state, given_pose).topLeftCorner<6, 6>();
    sigma << Vec3::Constant(1e-3),
        Vec3::Constant(3e-4);  // how well it is tied, m and rad
  } else {
    constexpr double kLongestCoast = 0.2;  // s
    const double dt = to_seconds(time - last_time_);
    to.state.world_from_imu = *last_pose_ * Pose::exp(std::min(dt, kLongestCoast) * body_twist_);
    predicted.local.covariance.setZero();
    const double surprise = std::clamp(10 * dt * dt, 0.02, 0.5);  // at 10 m/s^2 and 10 rad/s^2
    sigma.setConstant(surprise);
  }
  predicted.local.world_from_imu = to.state.world_from_imu;
  predicted.local.covariance.diagonal() += sigma.cwiseAbs2();
  return predicted;
}

void Predictor::correct(Stamp time, const Pose& world_from_imu, const Pose& adjusted) {
  constexpr Stamp kLongestMemory = 300 * kMillisecond;
  body_twist_.setZero();
  if (last_pose_ && time - last_time_ < kLongestMemory) {
    body_twist_ = (last_pose_->inverse() * world_from_imu).log() / to_seconds(time - last_time_);
  }
  last_time_ = time;
  last_pose_ = adjusted;
}

void Predictor::forget_before(Stamp time) {
  if (imu_) imu_->forget_before(time);
}

void Predictor::refresh(Window& window) {
  if (!imu_) return;
  forget_before(window.oldest_recent_time());
  window.integrate_again([&](const Keyframe& from, const Keyframe& to) {
    constexpr double kLargestBiasChange = 2e-3;  // rad / s
    const bool is_stale =
        &to == &window.newest() ||
        (to.motion->gyro_bias() - from.state.gyro_bias).norm() > kLargestBiasChange;
    if (!is_stale) return *to.motion;
    Preintegration motion = imu_->integrate(from.state, from.time, to.time);
    motion.doubt(to.motion_doubt);
    return motion;
  });
}

}  // namespace sigmaslam
