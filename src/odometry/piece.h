#pragma once

#include "odometry/odometry_options.h"
#include "tracking/tracker.h"
#include "window/window.h"

namespace sigmaslam {

/// One unbroken stretch of tracking: a tracker, and the window that it feeds.
class Piece {
 public:
  /// Fewer matches than this do not hold a pose.
  static constexpr std::size_t kFewestMatches = 8;

  struct Tracked {
    UncertainPose pose;  // relative to the map
    Tracker::Matches matches;
  };

  Piece(const Rig& rig, const Mounting& mounting, const OdometryOptions& options, int number,
        LandmarkId first_landmark);

  /// The frame must outlive the calls that follow.
  void set_frame(const Frame& frame) { tracker_.set_frame(frame); }

  Tracked track(const UncertainPose& predicted);

  /// The factor on the prediction's covariance that would make it fit, where the pictures leave
  /// no doubt that it is wrong; else 1.
  [[nodiscard]] double contradiction(const UncertainPose& predicted, const Tracked& tracked) const;

  [[nodiscard]] bool is_losing_tracks(const Tracked& tracked) const;

  /// Finds more landmarks, makes new ones and adjusts the window. False if that has failed.
  [[nodiscard]] bool add_keyframe(Keyframe keyframe, const Tracked& tracked, bool is_settled,
                                  Departures& departures);

  /// What the newest keyframe sees.
  [[nodiscard]] std::vector<KeyframeRecord::Point> keyframe_points() const {
    return tracker_.tracks();
  }

  [[nodiscard]] double moving_share() const { return tracker_.moving_share(); }
  [[nodiscard]] bool removes_dots() const { return tracker_.removes_dots(); }
  [[nodiscard]] LandmarkId next_landmark() const { return tracker_.next_id(); }
  [[nodiscard]] Window& window() { return window_; }
  [[nodiscard]] const Window& window() const { return window_; }

 private:
  [[nodiscard]] std::vector<PointMatch> points_of(const Tracker::Matches& matches) const;
  [[nodiscard]] Tracked fit(const UncertainPose& prior, Tracker::Matches matches,
                            const Pose& start) const;
  Tracked search(const UncertainPose& predicted, double sigma);
  [[nodiscard]] bool notices_dots(const Pose& predicted) const;
  Tracker::Matches find_again(const Tracked& tracked);
  [[nodiscard]] double pixel_sigma(const Mat6& covariance) const;

  bool has_imu_;
  Tracker tracker_;
  Window window_;
  std::size_t expected_matches_ = 0;  // of the last keyframe's tracks
  std::size_t last_matches_ = 0;
};

}  // namespace sigmaslam
