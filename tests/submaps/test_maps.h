#pragma once

#include "submaps/submap_set.h"
#include "volume/test_room.h"

namespace sigmaslam::test {

/// Looks all round from `position`, while believing to be at `error` times the true pose.
inline void scan(SubmapSet& map, const Room& room, const Vec3& position, KeyframeId keyframe,
                 const Pose& error = {}) {
  for (const Pose& view : Room::look_around(position)) {
    map.integrate(room.view(view), {.world_from_body = error * view,
                                    .keyframe = keyframe,
                                    .world_from_keyframe = error * Pose(Rotation(), position)});
  }
}

/// Only a move of over a metre starts a submap.
inline MapOptions by_path(int memory_budget = 1000) {
  return {.min_overlap = 0, .max_path = 1, .memory_budget = memory_budget};
}

inline Vec3 west() { return {-0.6, 0, 1}; }
inline Vec3 east() { return {0.6, 0.1, 1.1}; }

inline bool are_equal(const Mesh& a, const Mesh& b) {
  return a.vertices == b.vertices && a.colours == b.colours && a.triangles == b.triangles;
}

}  // namespace sigmaslam::test
