#pragma once

#include <optional>
#include <span>

#include "data/depth_image.h"
#include "geometry/rig.h"

namespace sigmaslam {

/// What the detector's camera and the depth image could see at one frame.
class Sight {
 public:
  /// Shares of some points. The rest are out of view, hidden, or without depth.
  struct Visibility {
    double present = 0;  // the depth image has a surface there
    double absent = 0;   // it sees through them
  };

  /// Keeps references to the camera and the image.
  Sight(const RigCamera& detector, const DepthImage& depth, const Pose& world_from_body,
        double max_depth);

  [[nodiscard]] Visibility look_at(std::span<const Vec3> world_points) const;

  [[nodiscard]] const Camera& detector() const { return *detector_; }
  [[nodiscard]] const DepthImage& depth() const { return *depth_; }
  [[nodiscard]] const Pose& world_from_depth() const { return world_from_depth_; }
  [[nodiscard]] const Pose& detector_from_depth() const { return detector_from_depth_; }
  [[nodiscard]] double max_depth() const { return max_depth_; }

 private:
  const Camera* detector_;
  const DepthImage* depth_;
  Pose world_from_depth_;
  Pose detector_from_depth_;
  double max_depth_;
};

}  // namespace sigmaslam
