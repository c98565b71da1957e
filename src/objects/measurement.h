#pragma once

#include <span>
#include <vector>

#include "base/skips.h"
#include "data/frame.h"
#include "objects/observation.h"

namespace sigmaslam {

/// Places a frame's detections in the world (equations 4 to 10), each with the surface that it
/// shows. Those that cannot be placed are counted in `skips`. Of two boxes on one object under one
/// label, the smaller is left out. `picture` is the detector's, and may be empty.
std::vector<Observation> measure(std::span<const Detection> detections, const Sight& sight,
                                 const Estimate& estimate, const View& picture, Skips& skips);

}  // namespace sigmaslam
