#pragma once

#include <mutex>
#include <optional>

#include "data/estimate.h"
#include "data/motion.h"
#include "imu/imu_buffer.h"
#include "sigmaslam/values.h"

namespace sigmaslam::v1 {

/// Carries the last frame's pose on with the IMU. Any thread may call any method.
class Extrapolator {
 public:
  explicit Extrapolator(const sigmaslam::Rig& rig);

  /// `shift` has been added to the caller's stamps, and is taken off those that are given back.
  void add(const sigmaslam::ImuSample& sample, Stamp shift);

  /// Gives the frame's own estimate, with its velocities.
  Estimate restart(const sigmaslam::Estimate& estimate, const Motion& motion, Stamp shift);

  [[nodiscard]] std::optional<Estimate> newest() const;

 private:
  /// `velocity` is the IMU's, along its own axes.
  [[nodiscard]] Estimate with_velocities(const sigmaslam::Estimate& estimate,
                                         const sigmaslam::Vec3& velocity, Stamp time) const;

  mutable std::mutex mutex_;
  sigmaslam::Pose body_from_imu_;
  ImuBuffer samples_;
  Stamp shift_ = 0;
  sigmaslam::Estimate frame_;
  Motion motion_;
};

}  // namespace sigmaslam::v1
