#pragma once

#include "adjustment/archive.h"

namespace sigmaslam {

/// What an adjustment refines of the calibration; each includes the one before.
enum class Refinement { kNothing, kAmongCameras, kImuToo };

/// The bundle adjustment of a whole run, with its IMU terms, from the keyframes' present `poses`.
/// The first keyframe keeps its position and yaw, or without an IMU its whole pose. Keyframes that
/// the archive lacks stay as they are, and so do all if the adjustment fails.
/// `rig` is as stated; what is refined goes back into the archive's mountings.
KeyframePoses adjust(const Rig& rig, Archive& archive, KeyframePoses poses, Refinement refinement);

}  // namespace sigmaslam
