#pragma once

#include "base/options.h"

namespace sigmaslam {

struct OdometryOptions {
  int cells = 240;
  double keyframe_interval = 0.25;
  int recent_keyframes = 6;
  int map_keyframes = 48;
  bool refine_calibration = true;
  bool projector = false;

  void declare(OptionTable& table) {
    table.add("cells", cells, {30, 2000}, "",
              "Each picture is cut into this many cells, with about one landmark in each.");
    table.add("keyframe_interval", keyframe_interval, {0.02, 1}, "s",
              "The longest time between keyframes; they come sooner when tracks are being lost.");
    table.add("recent_keyframes", recent_keyframes, {3, 30}, "",
              "The newest keyframes, which keep their velocity, biases and every observation.");
    table.add(
        "map_keyframes", map_keyframes, {4, 300}, "",
        "The older keyframes that stay in the window, so that their landmarks are found again.");
    table.add("projector", projector,
              "Take a projector's dots out of the pictures from the start. With an IMU they are "
              "noticed anyway, once the rig moves.");
    table.add("refine_calibration", refine_calibration,
              "Refine the cameras' poses on the rig, and the time offset, while running.");
  }
};

}  // namespace sigmaslam
