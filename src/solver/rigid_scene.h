#pragma once

#include <optional>

#include "solver/pose_fit.h"

namespace sigmaslam {

/// Tells the scene from something large that moves in it, for a rig whose speed is not known yet:
/// there, one fit to all matches settles between the two motions. The scene is the largest set of
/// matches that fits one pose closely, and a set that leaves the rig at `rest` counts for more.
/// Gives nothing if the fit to all matches, from `start`, is as good.
std::optional<PoseFit> fit_rigid_scene(const Mounting& mounting, const UncertainPose& prior,
                                       std::span<const PointMatch> matches, const Pose& start,
                                       const Vec3& rest);

}  // namespace sigmaslam
