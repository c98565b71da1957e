#pragma once

#include <string>

#include "base/options.h"

namespace sigmaslam {

/// A stretch of a recording, in seconds from its first frame. It is off while its length is 0.
struct Episode {
  double start = 4;
  double length = 0;

  [[nodiscard]] bool contains(double time) const { return time >= start && time < start + length; }
};

/// What to simulate. declare() gives each field's meaning and unit.
struct SimOptions {
  int seed = 1;
  double duration = 12;
  int true_depth_interval = 10;

  std::string rig = "stereo-imu";
  int width = 640;
  bool colour = true;
  double frame_rate = 20;
  double imu_rate = 200;

  std::string motion = "handheld";
  double speed = 1.2;
  double shake = 1;
  double gaze = 60;
  double rest = 1;
  Episode parked;

  double imu_noise = 1;
  double image_noise = 2;
  double exposure_time = 0.004;
  double exposure_drift = 0.1;
  double vignetting = 0.3;
  double depth_noise = 1;
  double detection_noise = 1;

  int rooms = 1;
  std::string blank = "none";
  bool moving_object = false;
  bool projector = false;
  Episode blackout;
  Episode exposure_step;
  double exposure_step_gain = 2.5;
  Episode imu_gap;
  double dropped_frames = 0;
  double calibration_shift = 0;
  double calibration_turn = 0;
  double calibration_delay = 0;

  void declare(OptionTable& table);
};

}  // namespace sigmaslam
