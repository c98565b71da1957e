#pragma once

#include <chrono>

#include "data/run_result.h"

namespace sigmaslam {

using WallClock = std::chrono::steady_clock;

double seconds_since(WallClock::time_point start);

/// Fills in the wall time since `start`, and the whole process's CPU time and peak memory.
void note_resources(WallClock::time_point start, RunResult& result);

}  // namespace sigmaslam
