#pragma once

#include <string>

#include "report/run_figures.h"

namespace sigmaslam::report {

/// The path from above. Empty without a pose.
std::string path_card(const RunResult& result);

/// Height and uncertainty over time, with the stretches that were not tracked.
std::string timeline_card(const RunResult& result, const RunFigures& figures);

}  // namespace sigmaslam::report
