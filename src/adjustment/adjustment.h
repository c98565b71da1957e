#pragma once

#include "adjustment/archive.h"

namespace sigmaslam {

/// The bundle adjustment of a whole run, with its IMU terms, from the keyframes' present `poses`.
/// The first keyframe keeps its position and yaw, or without an IMU its whole pose. Keyframes that
/// the archive lacks stay as they are, and so do all if the adjustment fails.
KeyframePoses adjust(const Rig& rig, const Archive& archive, KeyframePoses poses);

}  // namespace sigmaslam
