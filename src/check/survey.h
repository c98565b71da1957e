#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/imu_signal.h"
#include "check/matching.h"
#include "io/recording.h"

namespace sigmaslam::check {

/// How one camera's picture changed between two frames.
struct Step {
  Stamp begin = 0;  // on the IMU's clock, as the calibration has it
  Stamp end = 0;
  std::vector<Match> matches;
  std::vector<double> depths;  // a depth sensor's, at each match's `from`; 0 where unknown
  std::vector<Match> stereo;   // from the same corners at `begin` to the partner; on a few steps
};

/// What the checks go on, taken in one pass over the start of a recording.
struct Survey {
  Rig rig;
  int watched = 0;             // the camera whose steps these are
  std::optional<int> partner;  // the other of its stereo pair

  std::vector<Stamp> frame_stamps;
  std::vector<double> stereo_delays;  // s from each of the watched camera's stamps to the partner's
  ImuSignal imu;
  std::vector<Step> steps;
  std::vector<double> depths;                // a thin sample of the depth images, in m
  std::optional<WrongImageSize> wrong_size;  // only if no frame could be decoded
  Skips skips;                               // frames that could not be decoded
  bool whole = false;                        // the recording was read to its end
  std::string read_error;

  [[nodiscard]] const Camera& camera() const { return rig.cameras[watched].model; }
};

/// Pictures are decoded in bursts of about a second, while the rig moves.
struct SurveyPlan {
  int bursts = 0;
  Stamp horizon = 0;             // how long after the first frame to give up
  bool read_to_horizon = false;  // even when the bursts are done
};

/// The farthest that the clocks are searched for an offset.
constexpr Stamp kLongestOffset = 600 * kMillisecond;

Survey survey_recording(Recording& recording, const SurveyPlan& plan);

}  // namespace sigmaslam::check
