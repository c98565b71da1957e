#pragma once

#include "base/options.h"

namespace sigmaslam {

struct DepthOptions {
  int max_pixels = 240'000;
  double nearest = 0.4;
  double sensor_noise = 0.002;

  void declare(OptionTable& table) {
    table.add("max_pixels", max_pixels, {4'000, 4'000'000}, "px",
              "Pictures with more pixels than this are shrunk before depth is taken from them");
    table.add("nearest", nearest, {0.05, 100}, "m",
              "The nearest surface that stereo searches for, if a third of the width reaches it");
    table.add("sensor_noise", sensor_noise, {0, 0.1}, "1/m",
              "A depth sensor's standard deviation, divided by the depth squared");
  }
};

}  // namespace sigmaslam
