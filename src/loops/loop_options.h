#pragma once

#include "base/options.h"

namespace sigmaslam {

struct LoopOptions {
  bool enabled = true;
  double place_spacing = 0.25;

  void declare(OptionTable& table) {
    table.add("enabled", enabled,
              "Close loops, join the pieces of a lost track, and adjust the whole run at its end. "
              "`--no-loops` turns this off.");
    table.add("place_spacing", place_spacing, {0.05, 1}, "rad",
              "How far the view moves before a new place is remembered. More saves memory.");
  }
};

}  // namespace sigmaslam
