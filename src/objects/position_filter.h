#pragma once

#include "base/time.h"
#include "geometry/pose.h"

namespace sigmaslam {

/// How observations really err. An error of covariance `scale` times the reported one has a white
/// part and a part that fades with time and with the camera's travel.
struct NoiseModel {
  double scale = 1;
  double white_share = 0;
  double fading_per_second = 0;
  double fading_per_metre = 0;
};

/// A measured position, with where and when it was measured from.
struct Fix {
  Stamp stamp = 0;
  Vec3 camera = Vec3::Zero();
  Vec3 position = Vec3::Zero();
  Mat3 covariance = Mat3::Zero();  // as reported
  bool has_camera = false;
};

/// A Kalman filter on fix = position + bias * unit vector to the camera + fading error + white
/// error.
///
/// All objects share the bias and the noise scale, and both are learned outside. So covariances
/// here are for a scale of 1, and each mean has two columns: the mean for no bias, and what one
/// metre of bias takes from it.
class PositionFilter {
 public:
  using Mean = Mat<3, 2>;

  struct Innovation {
    Mean residual;
    Mat3 covariance;
  };

  static Vec3 given_bias(const Mean& mean, double bias) { return mean.col(0) - bias * mean.col(1); }

  PositionFilter(const Fix& first, const NoiseModel& noise);

  [[nodiscard]] Innovation innovation(const Fix& fix, const NoiseModel& noise) const;

  /// `weight` in (0, 1] tempers the update: it scales the gain.
  void update(const Fix& fix, const NoiseModel& noise, double weight);

  void move(const Pose& new_from_old);

  [[nodiscard]] const Mean& position() const { return position_; }
  [[nodiscard]] const Mat3& covariance() const { return position_position_; }
  [[nodiscard]] int fixes() const { return fixes_; }
  [[nodiscard]] Stamp first_stamp() const { return first_stamp_; }

 private:
  [[nodiscard]] double correlation(const Fix& fix, const NoiseModel& noise) const;

  Mean position_;
  Mean error_ = Mean::Zero();
  Mat3 position_position_;
  Mat3 position_error_;
  Mat3 error_error_;
  Vec3 camera_;
  Stamp stamp_;
  Stamp first_stamp_;
  int fixes_ = 1;
};

}  // namespace sigmaslam
