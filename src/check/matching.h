#pragma once

#include <vector>

#include "geometry/rig.h"
#include "vision/patch.h"

namespace sigmaslam::check {

/// One point in two pictures, in their full-size pixels.
struct Match {
  Vec2 from;
  Vec2 to;
};

/// The check halves large pictures. This is the size of its pixels, in the camera's.
int pixel_size(const Camera& camera);

/// The number of the check's pixels to a radian, at the middle of the picture.
double pixels_per_radian(const Camera& camera);

/// Finds the corners of one picture in others, trusting neither the IMU nor, much, the calibration.
class Corners {
 public:
  Corners(const cv::Mat1b& picture, const Camera& camera);

  /// In a picture that the same camera took a moment later.
  [[nodiscard]] std::vector<Match> follow(const Corners& later) const;

  /// In another camera's picture: on both sides of infinity, and well off the epipolar line.
  [[nodiscard]] std::vector<Match> find_across(const cv::Mat1b& picture, const Camera& camera,
                                               const Pose& own_from_other) const;

 private:
  const Camera* camera_;
  Pyramid pyramid_;
  std::vector<Vec2> corners_;  // in the pyramid's pixels
};

}  // namespace sigmaslam::check
