#pragma once

#include <cstdint>

#include "geometry/ray_point.h"

namespace sigmaslam {

using LandmarkId = std::int64_t;

/// What one camera says of one landmark.
struct Measurement {
  enum class Kind {
    kPixel,
    kInverseRange,  // from a depth sensor, 1 / m, in the first element
    kRangeGuess,    // the same, standing in until the landmark has parallax
  };

  Kind kind = Kind::kPixel;
  int camera = 0;
  Vec2 value = Vec2::Zero();
  Mat2 whitener = Mat2::Zero();  // times the error, it gives unit variance

  static Measurement of_pixel(int camera, const Vec2& pixel, const Mat2& covariance);
  static Measurement of_range(Kind kind, int camera, double inverse_range, double sigma);
};

/// The lower-triangular W for which W * covariance * W^T is the identity.
Mat2 whitener_of(const Mat2& covariance);

struct Sighting {
  LandmarkId landmark = 0;
  Measurement measurement;
  bool closes_loop = false;  // verified apart, so a large error means drift, not an outlier
};

/// A landmark as the estimator has it now.
struct MapPoint {
  LandmarkId id = 0;
  RayPoint point;
  Mat3 covariance = Mat3::Zero();  // of its delta, given the poses that saw it
  int observations = 0;
};

}  // namespace sigmaslam
