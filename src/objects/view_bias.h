#pragma once

#include "objects/position_filter.h"

namespace sigmaslam {

/// How far detections lie from their objects' centres towards the camera. It shows only as the
/// camera goes round; until then it widens each covariance along the line of sight.
class ViewBias {
 public:
  struct Belief {
    double bias = 0;      // m
    double variance = 0;  // about `bias`, for one object
  };

  void add(const PositionFilter::Innovation& innovation, double weight);

  [[nodiscard]] Belief belief(double noise_scale) const;

 private:
  // The log-likelihood of a bias b is (score * b - information * b^2 / 2) / noise_scale.
  double score_ = 0;
  double information_ = 0;
};

}  // namespace sigmaslam
