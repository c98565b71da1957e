#pragma once

#include <vector>

#include "data/keyframe_record.h"
#include "places/descriptor.h"
#include "solver/mounting.h"

namespace sigmaslam {

/// A keyframe's pictures, shrunk. All pixels in this module are theirs.
struct Glance {
  std::vector<cv::Mat1b> pictures;  // empty for a camera that sees what another does
  std::vector<Pose> body_from_cameras;
};

/// A corner of a glance, described at one scale.
struct Feature {
  Descriptor descriptor{};
  int camera = 0;
  Vec2 pixel = Vec2::Zero();
};

/// What is remembered of a keyframe, in its body's frame.
struct Place {
  /// A landmark, on the ray through the pixel where the keyframe saw it.
  struct Point {
    LandmarkId landmark = 0;
    int camera = 0;
    Eigen::Vector2f pixel;
    float inverse_range = 0;  // 1 / m
    float variance = 0;       // of that
  };

  KeyframeId keyframe = 0;
  Glance glance;
  std::vector<Point> points;
  int first_entry = 0;  // of its points' descriptors in the index
};

/// Where a keyframe lies in an old place.
struct PlaceMatch {
  Pose place_from_body;
  Mat6 covariance = Mat6::Zero();
  std::vector<Sighting> sightings;  // of the place's landmarks
};

}  // namespace sigmaslam
