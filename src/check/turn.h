#pragma once

#include <vector>

#include "check/survey.h"

namespace sigmaslam::check {

/// How the camera turned over a step, by its pictures alone.
struct Turn {
  const Step* step = nullptr;
  Rotation begin_from_end;
  Mat3 covariance;    // rad^2, in the camera's frame
  double misfit = 0;  // px; the typical distance of a match from its epipolar line
};

/// Fits a rotation and a direction of travel to each step that has enough matches, taking the
/// pictures to come from `camera`.
std::vector<Turn> measure_turns(const Survey& survey, const Camera& camera);

}  // namespace sigmaslam::check
