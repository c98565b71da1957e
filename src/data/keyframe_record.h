#pragma once

#include <vector>

#include "data/estimate.h"
#include "data/landmark.h"

namespace sigmaslam {

/// A new keyframe as the odometry has it, in the odometry's frame.
struct KeyframeRecord {
  struct Point {
    MapPoint landmark;
    int camera = 0;
    Vec2 pixel = Vec2::Zero();
  };

  KeyframeId id = 0;
  Stamp stamp = 0;
  int piece = 0;  // counts the fresh starts after tracking was lost
  Pose odom_from_body;
  std::vector<Pose> body_from_cameras;
  std::vector<Point> points;  // each landmark that it sees, once
};

/// A keyframe that has left the odometry's window, hung on one that was still in it. So all
/// keyframes form a tree, whose root is the window. The last of a lost piece hangs on the first of
/// the next, by a link that says next to nothing.
struct KeyframeLink {
  KeyframeId keyframe = 0;
  KeyframeId parent = 0;
  Pose parent_from_keyframe;       // of the bodies
  Mat6 covariance = Mat6::Zero();  // of its delta, with everything else marginalised
  bool was_redundant = false;      // others in the map see what it sees
};

/// A landmark of an old place, seen from the keyframe that closed a loop to it.
struct LoopSighting {
  KeyframeId keyframe = 0;
  Sighting sighting;
};

}  // namespace sigmaslam
