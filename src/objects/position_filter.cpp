#include "objects/position_filter.h"

#include <Eigen/LU>
#include <cmath>

namespace sigmaslam {
namespace {

/// The direction starts at the estimate: from the fix it would share the fix's error, and that
/// would pass for a negative bias.
PositionFilter::Mean columns_of(const Fix& fix, const Vec3& estimate) {
  PositionFilter::Mean columns;
  columns << fix.position, fix.has_camera ? (fix.camera - estimate).normalized() : Vec3::Zero();
  return columns;
}

}  // namespace

PositionFilter::PositionFilter(const Fix& first, const NoiseModel& noise)
    : position_(columns_of(first, first.position)),
      position_position_(first.covariance),
      position_error_((noise.white_share - 1) * first.covariance),
      error_error_(-position_error_),
      camera_(first.camera),
      stamp_(first.stamp),
      first_stamp_(first.stamp) {}

double PositionFilter::correlation(const Fix& fix, const NoiseModel& noise) const {
  return std::exp(-noise.fading_per_second * to_seconds(fix.stamp - stamp_) -
                  noise.fading_per_metre * (fix.camera - camera_).norm());
}

PositionFilter::Innovation PositionFilter::innovation(const Fix& fix,
                                                      const NoiseModel& noise) const {
  const double rho = correlation(fix, noise);
  return {columns_of(fix, position_.col(0)) - position_ - rho * error_,
          position_position_ + rho * (position_error_ + position_error_.transpose()) +
              rho * rho * error_error_ +
              (1 - rho * rho * (1 - noise.white_share)) * fix.covariance};
}

void PositionFilter::update(const Fix& fix, const NoiseModel& noise, double weight) {
  const auto [residual, covariance] = innovation(fix, noise);
  const double rho = correlation(fix, noise);
  error_ *= rho;
  position_error_ *= rho;
  error_error_ =
      rho * rho * error_error_ + (1 - rho * rho) * (1 - noise.white_share) * fix.covariance;

  const Mat3 information = weight * covariance.inverse();
  const Mat3 position_fix = position_position_ + position_error_;
  const Mat3 error_fix = position_error_.transpose() + error_error_;
  const Mat3 position_gain = position_fix * information;
  const Mat3 error_gain = error_fix * information;
  position_ += position_gain * residual;
  error_ += error_gain * residual;
  position_error_ -= position_gain * error_fix.transpose();
  position_position_ = Mat3(position_position_ - position_gain * position_fix.transpose())
                           .selfadjointView<Eigen::Lower>();
  error_error_ =
      Mat3(error_error_ - error_gain * error_fix.transpose()).selfadjointView<Eigen::Lower>();
  camera_ = fix.camera;
  stamp_ = fix.stamp;
  ++fixes_;
}

void PositionFilter::move(const Pose& new_from_old) {
  const Mat3 turn = new_from_old.rotationMatrix();
  position_ = turn * position_;
  position_.col(0) += new_from_old.translation();
  error_ = turn * error_;
  for (Mat3* block : {&position_position_, &position_error_, &error_error_}) {
    *block = turn * *block * turn.transpose();
  }
  camera_ = new_from_old * camera_;
}

}  // namespace sigmaslam
