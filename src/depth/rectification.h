#pragma once

#include <opencv2/core/mat.hpp>

#include "data/frame.h"
#include "geometry/rig.h"

namespace sigmaslam {

/// The widest ideal view that a real camera fills, out to 100 degrees across a fisheye. It is no
/// sharper than the camera and has at most `max_pixels`.
Pinhole fit_pinhole(const Camera& camera, const Rotation& camera_from_view, int max_pixels);

/// Redraws a real camera's pictures as an ideal camera at the same place would take them.
class Resampler {
 public:
  Resampler(const Camera& camera, const Rotation& camera_from_view, const Pinhole& view);

  /// Interpolates, after a blur that keeps a shrunk picture from aliasing.
  [[nodiscard]] cv::Mat smooth(const cv::Mat& picture) const;

  /// Takes the nearest pixel, so that depths never mix across an edge. 0 outside the picture.
  [[nodiscard]] cv::Mat1f nearest(const cv::Mat1f& depth) const;

  /// RGB, also for a grey camera.
  /// A grey view saves the work if `smooth_grey` is given.
  [[nodiscard]] cv::Mat3b colour(const View& view, const cv::Mat1b& smooth_grey = {}) const;

  /// Not 0 where the ideal camera's pixel lies inside the real picture.
  [[nodiscard]] const cv::Mat1b& seen() const { return seen_; }

 private:
  int binning_ = 1;           // pixels averaged along each axis before the blur
  double blur_ = 0;           // binned px
  cv::Mat whole_, fraction_;  // cv::remap's tables into the binned picture
  cv::Mat2s nearest_;
  cv::Mat1b seen_;
};

/// Two ideal cameras side by side, in which a point falls on the same row. The x axis runs along
/// the baseline, so the views of a vertical pair lie on their side.
struct RectifiedPair {
  /// The rig must have a stereo pair.
  static RectifiedPair of(const Rig& rig, int max_pixels);

  int left_index = 0;  // in the rig
  int right_index = 0;
  Pinhole camera;  // of both
  Pose body_from_left;
  double baseline = 0;  // m
  Resampler left;
  Resampler right;
};

}  // namespace sigmaslam
