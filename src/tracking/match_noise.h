#pragma once

#include "data/landmark.h"
#include "vision/patch.h"

namespace sigmaslam {

/// What the patch's own misfit cannot show: an error of the lens model, or a surface that bends.
constexpr double kSigmaFloor = 0.15;  // px

inline Mat2 pixel_covariance(const PatchMatch& match) {
  return match.covariance + std::pow(kSigmaFloor * match.scale, 2) * Mat2::Identity();
}

inline Measurement measure(int camera, const PatchMatch& match) {
  return Measurement::of_pixel(camera, match.pixel, pixel_covariance(match));
}

}  // namespace sigmaslam
