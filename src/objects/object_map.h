#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/skips.h"
#include "data/depth_image.h"
#include "data/detection.h"
#include "geometry/rig.h"
#include "objects/mapper.h"

namespace sigmaslam {

/// Turns a detector's boxes and depth images into objects that hang on keyframes.
class ObjectMap {
 public:
  ObjectMap(const Rig& rig, const ObjectOptions& options);

  /// Call it for each frame that the detector saw, also if it found nothing: that is evidence too.
  /// Boxes are in the first camera's picture as it was taken. `estimate` must have a pose.
  void update(std::span<const Detection> detections, const DepthImage& depth,
              const Estimate& estimate);

  void move_anchors(const KeyframePoses& poses);

  [[nodiscard]] std::vector<MapObject> confirmed() const;

  /// "detections" that are malformed, "detections_without_depth", and "object_frames" out of order.
  [[nodiscard]] const Skips& skips() const { return skips_; }

 private:
  RigCamera detector_;
  double max_depth_;
  std::unique_ptr<Mapper> mapper_;
  std::optional<Stamp> last_stamp_;
  Skips skips_;
};

}  // namespace sigmaslam
