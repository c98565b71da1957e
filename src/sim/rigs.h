#pragma once

#include "geometry/rig.h"
#include "sim/sim_options.h"

namespace sigmaslam::sim {

/// The rig that `options.rig` names.
Rig built_in_rig(const SimOptions& options);

/// Turns a camera that looks along x, with z up, into its optical frame.
Rotation forward_from_camera();

/// `rig` with all cameras moved as one, by exactly the errors that `options` asks for.
Rig miscalibrate(Rig rig, const SimOptions& options);

}  // namespace sigmaslam::sim
