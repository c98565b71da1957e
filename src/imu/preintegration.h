#pragma once

#include "data/nav_state.h"
#include "geometry/rig.h"

namespace sigmaslam {

/// The mean readings over a short time.
struct ImuStep {
  double seconds = 0;
  Vec3 gyro = Vec3::Zero();
  Vec3 accel = Vec3::Zero();
  double blind_seconds = 0;  // the length of the gap in the data that this step lies in, or 0
};

/// The motion that the IMU felt between two states (Forster et al., T-RO 2017).
class Preintegration {
 public:
  /// The IMU term of equation 5, ordered as NavState.
  struct Residual {
    Vec15 error;
    Mat15 by_from;  // Jacobians for the deltas of perturb()
    Mat15 by_to;
  };

  /// Integrates at the biases of `from`. Later changes to them are applied to first order.
  Preintegration(const ImuNoise& noise, const NavState& from);

  void integrate(const ImuStep& step);

  [[nodiscard]] NavState predict(const NavState& from) const;

  /// The covariance of predict(), given that of `from`.
  [[nodiscard]] Mat15 predict_covariance(const NavState& from, const Mat15& covariance) const;

  [[nodiscard]] Residual residual(const NavState& from, const NavState& to) const;

  /// The covariance of the residual's error.
  [[nodiscard]] Mat15 covariance() const;

  /// Multiplies the covariance of the motion, for readings that have proved wrong.
  void doubt(double factor) { covariance_ *= factor; }

  [[nodiscard]] const Vec3& gyro_bias() const { return gyro_bias_; }

 private:
  /// What the change from the biases of integration adds to position, rotation and velocity.
  [[nodiscard]] Mat<9, 1> bias_correction(const NavState& from) const;

  ImuNoise noise_;
  Vec3 gyro_bias_;
  Vec3 accel_bias_;
  double seconds_ = 0;
  Vec3 position_ = Vec3::Zero();
  Rotation rotation_;
  Vec3 velocity_ = Vec3::Zero();
  Mat<9, 6> by_bias_ = Mat<9, 6>::Zero();
  Mat<9, 9> covariance_ = Mat<9, 9>::Zero();
};

}  // namespace sigmaslam
