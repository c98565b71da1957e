#pragma once

#include <memory>

#include "data/estimate.h"
#include "data/frame.h"
#include "data/imu_sample.h"
#include "odometry/history.h"
#include "odometry/odometry_options.h"
#include "odometry/predictor.h"
#include "tracking/tracker.h"
#include "window/window.h"

namespace sigmaslam {

/// Estimates the rig's pose from its cameras and, if it has one, its IMU.
class Odometry {
 public:
  /// Throws InputError for a rig that cannot know its scale.
  Odometry(const Rig& rig, const OdometryOptions& options);

  void add(const ImuSample& sample) { predictor_.add(sample); }

  /// Frames come in order, each after the IMU samples up to its time.
  Estimate process(const Frame& frame);

  /// With all that is known by now.
  [[nodiscard]] KeyframePoses keyframe_poses() const;
  [[nodiscard]] Trajectory trajectory() const;
  [[nodiscard]] Rig refined_rig() const;

 private:
  struct Tracked {
    UncertainPose pose;  // relative to the map
    Tracker::Matches matches;
  };

  Tracked track(const UncertainPose& predicted);
  Tracked fit(const UncertainPose& prior, Tracker::Matches matches, const Pose& start) const;
  [[nodiscard]] bool needs_keyframe(Stamp time, const Tracked& tracked) const;
  void make_keyframe(Keyframe keyframe, Tracked tracked);
  Tracker::Matches find_again(const Tracked& tracked);
  [[nodiscard]] double pixel_sigma(const Mat6& covariance) const;
  [[nodiscard]] TrackingStatus status(Stamp time);
  [[nodiscard]] Estimate estimate(Stamp stamp, TrackingStatus status,
                                  const UncertainPose& pose) const;
  [[nodiscard]] KeyframePoses imu_poses() const;

  Rig rig_;
  OdometryOptions options_;
  Pose imu_from_body_;
  Predictor predictor_;
  Tracker tracker_;
  Window window_;
  History history_;

  Stamp start_time_ = 0;
  Stamp last_time_ = 0;
  Stamp last_seen_time_ = 0;  // when vision last held the pose
  std::size_t keyframe_matches_ = 0;
  bool is_initialised_ = false;
};

}  // namespace sigmaslam
