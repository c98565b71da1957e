#pragma once

#include <optional>
#include <vector>

#include "data/trajectory.h"

namespace sigmaslam {

/// An estimated pose and the true one for the same moment, each in its own world frame.
struct PosePair {
  Stamp stamp = 0;
  Pose estimate;
  Pose truth;
};

/// Pairs each pose of the shorter trajectory with the nearest in time of the other, as evo does.
std::vector<PosePair> match_poses(const Trajectory& estimate, const Trajectory& truth,
                                  Stamp max_difference);

enum class Alignment { kNone, kRigid, kSimilarity };

/// Moves the estimates onto the truth by least squares on the positions (Umeyama), and gives the
/// scale that it applied. Throws InputError for fewer than three pairs.
double align_estimates(std::vector<PosePair>& pairs, Alignment alignment);

struct PoseErrors {
  std::vector<double> position;  // m
  std::vector<double> rotation;  // rad
};

PoseErrors absolute_errors(const std::vector<PosePair>& pairs);

/// The errors of the motion from each pair to the one `delta` pairs later.
PoseErrors relative_errors(const std::vector<PosePair>& pairs, std::size_t delta);

struct ErrorStatistics {
  double rmse = 0;
  double mean = 0;
  double median = 0;
  double max = 0;
};

/// `errors` must not be empty.
ErrorStatistics error_statistics(std::vector<double> errors);

/// The Hilti SLAM Challenge 2022's score of one sequence, from 0 to 100. `control_points` are
/// surveyed positions of the tip of the challenge's hand-held device; `world_from_imu` is the
/// estimate. A point that the estimate does not reach scores nothing.
double hilti_score(Trajectory world_from_imu, const Trajectory& control_points);

}  // namespace sigmaslam
