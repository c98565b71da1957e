#pragma once

#include "adjustment/archive.h"

namespace sigmaslam {

/// The bundle adjustment of a whole run, with its IMU terms, from the keyframes' present `poses`.
/// The first keyframe keeps its position and yaw, or without an IMU its whole pose. Keyframes that
/// the archive lacks stay as they are, and so do all if the adjustment fails.
/// If it refines the calibration, that goes back into the archive's mountings.
KeyframePoses adjust(const Rig& rig, Archive& archive, KeyframePoses poses,
                     bool refines_calibration = false);

}  // namespace sigmaslam
