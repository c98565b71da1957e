#pragma once

#include <vector>

#include "data/imu_sample.h"

namespace sigmaslam::check {

/// The IMU's readings as running integrals, which give the mean over any time at once.
class ImuSignal {
 public:
  /// Stamps must rise.
  void add(const ImuSample& sample);

  [[nodiscard]] const std::vector<Stamp>& stamps() const { return stamps_; }
  [[nodiscard]] bool covers(Stamp begin, Stamp end) const {
    return stamps_.size() > 1 && stamps_.front() <= begin && end <= stamps_.back();
  }

  /// It needs two samples, and is level beyond the ends.
  [[nodiscard]] ImuSample mean(Stamp begin, Stamp end) const;

  /// One after another, each long enough to average out vibration, and too short for a turn to
  /// average out gravity.
  [[nodiscard]] std::vector<ImuSample> window_means() const;

 private:
  [[nodiscard]] Vec6 integral_at(Stamp stamp) const;

  std::vector<Stamp> stamps_;
  std::vector<Vec6> integrals_;  // gyroscope, then accelerometer
  Vec6 last_ = Vec6::Zero();
};

}  // namespace sigmaslam::check
