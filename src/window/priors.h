#pragma once

#include "data/constraint.h"
#include "solver/quadratic.h"
#include "window/keyframe.h"

namespace sigmaslam {

/// What a calibration file is good to. What is not to be refined is held by a very small sigma.
void add_calibration_prior(const Mounting& mounting, bool refine, bool inertial, Quadratic& cost);

/// Fixes the gauge on the first keyframe: position and yaw with an IMU, the whole pose without.
/// It holds the stated body, so that refining the calibration moves the IMU and not the map.
void add_first_keyframe_prior(const Keyframe& first, const Mounting& mounting, bool inertial,
                              Quadratic& cost);

/// One camera cannot tell rest from flight past a distant scene, so rest is taken to be the case.
void add_stillness(const Keyframe& keyframe, Quadratic& cost);

/// The IMU term between two keyframes.
void add_imu_term(const Keyframe& from, const Keyframe& to, Quadratic& cost);

/// The constraint's term, under Cauchy's loss.
void add_constraint(const Constraint& constraint, const Keyframe& anchor, const Keyframe& keyframe,
                    const Mounting& mounting, Quadratic& cost);

/// Without an IMU, a loose tie between two keyframes, which holds where vision does not.
void add_loose_tie(const Keyframe& from, const Keyframe& to, Quadratic& cost);

}  // namespace sigmaslam
