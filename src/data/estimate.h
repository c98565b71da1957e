#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "base/time.h"
#include "geometry/pose.h"

namespace sigmaslam {

enum class TrackingStatus {
  kInitialising,
  kTracking,
  kImuOnly,
  kLost,
  kRelocalising,  // tracked, but not found in the map yet: only `smooth_from_body` is known
};

std::string_view status_name(TrackingStatus status);

/// Keyframes count up from 0.
using KeyframeId = std::int64_t;

/// The current world_from_body of keyframes. Geometry that hangs on one moves with it.
using KeyframePoses = std::map<KeyframeId, Pose>;

/// Where the body was at one frame.
struct Estimate {
  Stamp stamp = 0;
  TrackingStatus status = TrackingStatus::kInitialising;
  Pose world_from_body;
  Mat6 covariance = Mat6::Zero();  // of the delta of perturb(): position (m), then rotation (rad)
  KeyframeId keyframe = 0;         // the newest keyframe, to hang this frame's geometry on
  Pose world_from_keyframe;

  /// How far refining the calibration has moved the cameras on the body. Keyframes, and all that
  /// the cameras see, hang on the stated body: where the body would be if the rig were as stated.
  Pose body_from_stated_body;

  /// The pose in a frame that drifts but never jumps, for control: REP 105's `odom`.
  Pose smooth_from_body;

  [[nodiscard]] bool has_pose() const {
    return status == TrackingStatus::kTracking || status == TrackingStatus::kImuOnly;
  }
};

}  // namespace sigmaslam
