#pragma once

#include <vector>

#include "io/map_part.h"
#include "objects/observation.h"

namespace sigmaslam {

/// Stands for the current run until its id is known.
constexpr RunId kUnnamedRun = 0;

/// What one run's detections say of an object's position.
struct RunEvidence {
  RunId run = kUnnamedRun;
  int observations = 0;
  Mat3 covariance = Mat3::Zero();  // m^2, of their noise, along the axes of the object's keyframe
};

/// Where an object's evidence came from, so that none is counted twice.
struct ObjectProvenance {
  static constexpr std::size_t kMaxRuns = 16;

  /// The run that found the object, and its id there. It is the same in every map that holds it.
  std::pair<RunId, ObjectId> origin;
  int moves = 0;                      // how often it was found in a new place
  std::vector<RunEvidence> evidence;  // since the last move, each run once

  /// Of two pieces from one run the larger stays, and past the limit the smallest goes.
  void add(const RunEvidence& piece);

  /// Puts `run` in the place of kUnnamedRun.
  void name_run(RunId run);

  [[nodiscard]] bool has(RunId run) const;

  /// Of all runs together, whose noise is independent.
  [[nodiscard]] Mat3 covariance() const;
};

}  // namespace sigmaslam
