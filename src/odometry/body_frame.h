#pragma once

#include "solver/mounting.h"

namespace sigmaslam {

/// Where the body is taken to be, between the calibration as stated and as refined.
///
/// The IMU's own scale and alignment errors pull the refined cameras by a centimetre and tenths of
/// a degree. Within that, the stated calibration is the better one; well beyond, the refined one
/// is.
struct BodyFrame {
  /// `covariance` is that of the first camera on the IMU.
  BodyFrame(const Rig& rig, const Mounting& refined, const Mat6& covariance);

  double trust_in_refined = 0;  // 0 to 1
  Pose body_from_stated_body;   // see Estimate
};

/// The rig with the cameras where `refined` has them, on that body.
Rig rig_with(Rig rig, const Mounting& refined, const BodyFrame& body);

}  // namespace sigmaslam
