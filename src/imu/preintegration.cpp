#include "imu/preintegration.h"

#include "data/imu_sample.h"

namespace sigmaslam {
namespace {

constexpr int kP = NavState::kPosition;
constexpr int kR = NavState::kRotation;
constexpr int kV = NavState::kVelocity;
constexpr int kBiases = NavState::kGyroBias;

Vec3 gravity() { return {0, 0, -kGravity}; }

/// The noise density squared of a reading that was not made, `blind_seconds` into a gap, for a
/// platform whose true value wanders at `change` a second up to `largest`.
double guess_variance(double blind_seconds, double change, double largest) {
  return std::pow(std::min(change * blind_seconds, largest), 2) * blind_seconds;
}

}  // namespace

Preintegration::Preintegration(const ImuNoise& noise, const NavState& from)
    : noise_(noise), gyro_bias_(from.gyro_bias), accel_bias_(from.accel_bias) {}

void Preintegration::integrate(const ImuStep& step) {
  const double dt = step.seconds;
  const Vec3 turn = (step.gyro - gyro_bias_) * dt;
  const Rotation half_turn = Rotation::exp(turn / 2);
  const Mat3 midway = (rotation_ * half_turn).matrix();
  const Vec3 accel = midway * (step.accel - accel_bias_);

  // Rotation errors lie along the first state's axes, so a step leaves them as they are.
  Mat<9, 6> by_reading = Mat<9, 6>::Zero();
  by_reading.block<3, 3>(kR, 0) = midway * dt;
  by_reading.block<3, 3>(kV, 0) = -skew(accel) * midway * (dt * dt / 2);
  by_reading.block<3, 3>(kV, 3) = midway * dt;
  by_reading.middleRows<3>(kP) = by_reading.middleRows<3>(kV) * (dt / 2);
  const auto advance = [&, gain = Mat3(-skew(accel) * dt)](auto& errors) {
    const auto gained = (gain * errors.template middleRows<3>(kR)).eval();
    errors.template middleRows<3>(kP) += (errors.template middleRows<3>(kV) + gained / 2) * dt;
    errors.template middleRows<3>(kV) += gained;
  };
  advance(by_bias_);
  by_bias_ -= by_reading;
  advance(covariance_);
  covariance_.transposeInPlace();
  advance(covariance_);

  // Errors of scale and alignment grow with the rate: 0.2% that lasts a quarter of a second.
  constexpr double kGyroScaleNoise = 1e-3;  // sqrt(s)
  const double gyro_variance = noise_.gyro * noise_.gyro +
                               (kGyroScaleNoise / dt * turn).squaredNorm() +
                               guess_variance(step.blind_seconds, 3, 1);
  const double accel_variance =
      noise_.accel * noise_.accel + guess_variance(step.blind_seconds, 15, 3);
  Vec6 variance;
  variance << Vec3::Constant(gyro_variance / dt), Vec3::Constant(accel_variance / dt);
  covariance_ += (by_reading * variance.asDiagonal()).lazyProduct(by_reading.transpose());
  // White noise within the step: without it one step would tie position to velocity exactly.
  covariance_.diagonal().segment<3>(kP).array() += accel_variance * dt * dt * dt / 12;

  position_ += (velocity_ + accel * (dt / 2)) * dt;
  velocity_ += accel * dt;
  rotation_ = rotation_ * half_turn * half_turn;
  seconds_ += dt;
}

Mat<9, 1> Preintegration::bias_correction(const NavState& from) const {
  Vec6 change;
  change << from.gyro_bias - gyro_bias_, from.accel_bias - accel_bias_;
  return by_bias_ * change;
}

NavState Preintegration::predict(const NavState& from) const {
  const Mat<9, 1> correction = bias_correction(from);
  const Rotation& rotation = from.world_from_imu.so3();
  NavState to = from;
  to.world_from_imu = {rotation * Rotation::exp(correction.segment<3>(kR)) * rotation_,
                       from.world_from_imu * Vec3(position_ + correction.segment<3>(kP)) +
                           (from.velocity + gravity() * (seconds_ / 2)) * seconds_};
  to.velocity += gravity() * seconds_ + rotation * Vec3(velocity_ + correction.segment<3>(kV));
  return to;
}

Mat15 Preintegration::predict_covariance(const NavState& from, const Mat15& covariance) const {
  // At the prediction by_to only turns each part, so its inverse is its transpose.
  const Residual term = residual(from, predict(from));
  const Mat15 carried = (term.by_from * covariance).eval() * term.by_from.transpose();
  return (term.by_to.transpose() * (carried + this->covariance())).eval() * term.by_to;
}

Preintegration::Residual Preintegration::residual(const NavState& from, const NavState& to) const {
  const Mat<9, 1> correction = bias_correction(from);
  const Mat3 from_world = from.world_from_imu.so3().inverse().matrix();
  const Vec3 moved = to.world_from_imu.translation() - from.world_from_imu.translation() -
                     (from.velocity + gravity() * (seconds_ / 2)) * seconds_;
  const Vec3 gained = to.velocity - from.velocity - gravity() * seconds_;
  const Rotation felt = Rotation::exp(correction.segment<3>(kR)) * rotation_;
  const Vec3 turn_error =
      (from.world_from_imu.so3().inverse() * to.world_from_imu.so3() * felt.inverse()).log();

  Residual term;
  term.error << from_world * moved - position_ - correction.segment<3>(kP), turn_error,
      from_world * gained - velocity_ - correction.segment<3>(kV), to.gyro_bias - from.gyro_bias,
      to.accel_bias - from.accel_bias;

  term.by_to.setIdentity();
  term.by_to.block<3, 3>(kP, kP) = from_world;
  term.by_to.block<3, 3>(kR, kR) = right_jacobian_inverse(-turn_error) * from_world;
  term.by_to.block<3, 3>(kV, kV) = from_world;

  term.by_from = -term.by_to;
  term.by_from.block<3, 3>(kP, kR) = from_world * skew(moved);
  term.by_from.block<3, 3>(kP, kV) = -from_world * seconds_;
  term.by_from.block<3, 3>(kV, kR) = from_world * skew(gained);
  term.by_from.block<9, 6>(0, kBiases) = -by_bias_;
  term.by_from.block<3, 6>(kR, kBiases) = -right_jacobian_inverse(turn_error) *
                                          right_jacobian(-correction.segment<3>(kR)) *
                                          by_bias_.middleRows<3>(kR);
  return term;
}

Mat15 Preintegration::covariance() const {
  Mat15 full = Mat15::Zero();
  full.topLeftCorner<9, 9>() = covariance_;
  full.diagonal()
      .segment<3>(NavState::kGyroBias)
      .setConstant(std::pow(noise_.gyro_walk, 2) * seconds_);
  full.diagonal()
      .segment<3>(NavState::kAccelBias)
      .setConstant(std::pow(noise_.accel_walk, 2) * seconds_);
  return full;
}

}  // namespace sigmaslam
