#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "data/keyframe_record.h"
#include "io/map_part.h"
#include "places/descriptor.h"
#include "solver/mounting.h"

namespace sigmaslam {

/// The cameras of a rig for its shrunk pictures. All pixels in this module are theirs.
using Lenses = std::shared_ptr<const std::vector<Camera>>;

/// A keyframe's pictures, shrunk.
struct Glance {
  Lenses lenses;
  std::vector<Pose> body_from_cameras;
  std::vector<cv::Mat1b> pictures;  // empty for a camera that sees what another does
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
    LandmarkId landmark = 0;  // only means something to the run that made the place
    int camera = 0;
    Eigen::Vector2f pixel;
    float inverse_range = 0;  // 1 / m
    float variance = 0;       // of that
    Descriptor descriptor{};
  };

  /// Describes the points, and packs the pictures.
  static Place of(KeyframeId keyframe, const Glance& glance, std::vector<Point> points);

  /// Unpacks the pictures. Throws InputError if a map's are damaged.
  [[nodiscard]] Glance glance() const;

  KeyframeId keyframe = 0;
  Lenses lenses;
  std::vector<Pose> body_from_cameras;
  std::vector<std::optional<Blob>> pictures;  // row by row, each pixel less the one before it
  std::vector<Point> points;
};

/// Where a keyframe lies in an old place.
struct PlaceMatch {
  Pose place_from_body;
  Mat6 covariance = Mat6::Zero();
  std::vector<Sighting> sightings;  // of the place's landmarks
  int in_view = 0;                  // how many there would be if all were found
};

/// About how far `points` have moved in the picture since the rig was at `before`, in radians.
double view_change(const Pose& before, const Pose& now, std::span<const Place::Point> points);

/// 1 / m
double mean_inverse_range(std::span<const Place::Point> points);

}  // namespace sigmaslam
