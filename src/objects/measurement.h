#pragma once

#include <optional>

#include "base/skips.h"
#include "data/detection.h"
#include "objects/observation.h"

namespace sigmaslam {

/// Places a detection in the world (equations 4 to 10), with the surface that it shows. One that
/// cannot be placed is counted in `skips`.
std::optional<Observation> measure(const Detection& detection, const Sight& sight,
                                   const Estimate& estimate, Skips& skips);

}  // namespace sigmaslam
