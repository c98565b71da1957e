#pragma once

#include <string>

#include "report/run_figures.h"

namespace sigmaslam::report {

/// Pictures of the mesh with the path and the objects. Empty without a surface.
std::string mesh_cards(const RunResult& result, const RunFigures& figures);

/// The floor grid with the path. Empty without one.
std::string grid_card(const RunResult& result);

}  // namespace sigmaslam::report
