#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <vector>

#include "data/detection.h"
#include "data/estimate.h"

namespace sigmaslam {

class Sight;

/// What one detection shows of its object's shape.
struct Surface {
  static constexpr std::size_t kMaxPoints = 160;

  /// The plane through the camera and one side of the box.
  struct Side {
    Vec3 inward = Vec3::Zero();
    bool cut = false;  // the picture ends here or something is in front, so the object may go on
  };

  Vec3 camera = Vec3::Zero();
  std::array<Side, 4> sides;
  std::vector<Vec3> points;    // never empty
  std::vector<Vec3> planes;    // normals of the large planes in and around the box
  Vec3 middle = Vec3::Zero();  // of the points' bounds
  double radius = 0;           // m, half the diagonal of those bounds
  double near = HUGE_VAL;      // m, the least and greatest range of the points
  double far = 0;

  [[nodiscard]] bool is_cut() const {
    return sides[0].cut || sides[1].cut || sides[2].cut || sides[3].cut;
  }

  /// Whether the point lies beyond a side that is cut, or one that is not, by more than `margin`.
  [[nodiscard]] bool is_beyond(const Vec3& point, bool cut, double margin) const {
    return std::ranges::any_of(sides, [&](const Side& side) {
      return side.cut == cut && side.inward.dot(point - camera) < -margin;
    });
  }

  void move(const Pose& new_from_old) {
    camera = new_from_old * camera;
    middle = new_from_old * middle;
    for (Side& side : sides) side.inward = new_from_old.so3() * side.inward;
    for (Vec3& point : points) point = new_from_old * point;
    for (Vec3& normal : planes) normal = new_from_old.so3() * normal;
  }
};

/// What a detection looks like, as a vector of unit length; empty if that is not known.
struct LookVector {
  enum class Kind { kPicture, kEmbedding };

  Kind kind = Kind::kPicture;
  Eigen::ArrayXf values;
};

/// A small picture of an object.
struct Thumbnail {
  static constexpr int kSide = 64;  // px, at most

  cv::Mat3b picture;  // RGB
  float quality = 0;  // greater for a larger, surer and more complete view
};

/// A detection placed in the world (equation 1).
struct Observation {
  Vec3 position = Vec3::Zero();  // a point on the visible surface
  Mat3 covariance = Mat3::Zero();
  std::string class_name;
  double score = 1;
  Mat3 pose_covariance = Mat3::Zero();  // what the camera's pose adds; nearby frames share it
  std::optional<Surface> surface;
  std::map<std::string, double> class_scores;  // may be empty
  LookVector look;
  Thumbnail thumbnail;
  std::size_t detection = 0;  // its place among the frame's detections
};

/// The keyframe that an object hangs on.
struct Anchor {
  KeyframeId keyframe = 0;
  Pose world_from_keyframe;
};

struct ObservationFrame {
  Stamp stamp = 0;
  std::optional<Vec3> camera;  // the optical centre
  std::vector<Observation> observations;
  Anchor anchor;
  const Sight* sight = nullptr;  // without it, nothing is known of what was in view
};

using ObjectId = std::int64_t;

/// What a mapper made of one observation.
struct Association {
  struct Candidate {
    ObjectId id = 0;
    double probability = 0;
  };

  std::optional<ObjectId> id;
  bool is_new = false;
  std::vector<Candidate> candidates;  // likeliest first; what is left of 1 is "new or clutter"
};

/// A frame's detections, and what became of each.
struct FrameAssociations {
  Stamp stamp = 0;
  std::vector<Detection> detections;
  std::vector<Association> associations;
};

}  // namespace sigmaslam
