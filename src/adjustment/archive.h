#pragma once

#include <map>
#include <vector>

#include "data/constraint.h"
#include "window/window.h"

namespace sigmaslam {

/// What the final adjustment needs of a whole run. A keyframe that the window found redundant keeps
/// only its IMU term and one relative pose, so the cost grows with the ground covered, not with
/// time.
struct Archive {
  struct Entry {
    Keyframe keyframe;
    int piece = 0;
    Pose world_from_stated_body;  // when it retired, as the keyframe's own state is
    std::vector<Sighting> sightings;
  };

  /// A landmark as it was when one of its keyframes retired.
  struct Point {
    KeyframeId keyframe = 0;
    RayPoint point;
  };

  void add(RetiredKeyframe retired);

  /// Once its keyframe has retired.
  void add(const LoopSighting& seen);

  /// How many fewer separate maps than pieces there are, thanks to the landmarks that they share.
  [[nodiscard]] int joins() const;

  std::map<KeyframeId, Entry> keyframes;
  std::map<LandmarkId, Point> landmarks;
  std::map<int, Mounting> mountings;  // each piece's last
  std::vector<KeyframeLink> links;
  std::vector<Constraint> constraints;
};

}  // namespace sigmaslam
