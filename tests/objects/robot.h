#pragma once

#include <numbers>

#include "box_world.h"

namespace sigmaslam::test {

const Vec3 table_centre(0, 0, 0.35);
const Vec3 table_size(1.2, 0.6, 0.7);
const Pose front_view = BoxWorld::looking({0.8, -2.4, 1.5}, table_centre);

/// Carries an object map through a BoxWorld, which at first holds a table.
struct Robot {
  BoxWorld world{.boxes = {{"table", table_centre, table_size}}};
  ObjectMap map{world.rig, {}};
  Random random{1};
  Stamp stamp = 0;
  KeyframeId keyframe = 0;
  Pose drift;
  Mat6 covariance = Mat6::Zero();
  double miss_rate = 0;

  /// Of the next frame, at 10 Hz. It is off by `drift`, and hangs on `keyframe`.
  Estimate next_estimate(const Pose& pose) {
    stamp += 100 * kMillisecond;
    return {.stamp = stamp,
            .world_from_body = drift * pose,
            .covariance = covariance,
            .keyframe = keyframe,
            .world_from_keyframe = drift};
  }

  void look(const Pose& pose, int frames = 1) {
    for (int i = 0; i < frames; ++i) world.show(map, pose, next_estimate(pose), random, miss_rate);
  }

  /// In steps of a fortieth of a circle.
  void walk_round(int first = 0, int steps = 40, double radius = 2.4) {
    for (int step = first; step < first + steps; ++step) {
      const double angle = step * std::numbers::pi / 20;
      look(BoxWorld::looking({radius * std::cos(angle), radius * std::sin(angle), 1.5},
                             table_centre));
    }
  }
};

}  // namespace sigmaslam::test
