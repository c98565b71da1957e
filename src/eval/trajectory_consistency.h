#pragma once

#include <filesystem>
#include <vector>

#include "data/trajectory.h"

namespace sigmaslam {

/// Mean normalised estimation errors squared. A true covariance gives 6, 3 and 3.
struct PoseConsistency {
  std::size_t poses = 0;  // those with a truth and a covariance that is not singular
  double nees = 0;
  double position_nees = 0;
  double rotation_nees = 0;

  /// With an IMU: the mean tilt between the truth's z and ours, rad, and the NEES without it. A
  /// motion-capture room is seldom level to the tenth of a degree that the estimate is.
  double tilt = 0;
  double levelled_nees = 0;
  bool yaw_gauge = false;  // the first pose fixes position and yaw only, as with an IMU
};

/// `covariances` holds one matrix for each pose of `estimate`, of the delta of perturb(), relative
/// to the first pose's gauge. So the truth is aligned at that pose, and not by least squares.
/// Throws InputError if the first pose has no truth, or if no pose can be scored.
PoseConsistency pose_consistency(const Trajectory& estimate, const std::vector<Mat6>& covariances,
                                 const Trajectory& truth);

/// Reads a covariance.csv, whose stamps must be those of `estimate`.
std::vector<Mat6> read_covariances(const std::filesystem::path& file, const Trajectory& estimate);

}  // namespace sigmaslam
