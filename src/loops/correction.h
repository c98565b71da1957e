#pragma once

#include <optional>
#include <set>

#include "graph/pose_graph.h"

namespace sigmaslam {

/// What the loops known at one time make of the odometry's results. A plain value, so one thread
/// can apply it while another looks for the next loop.
struct Correction {
  /// The keyframe of the latest loop.
  struct Anchor {
    Estimate by_odometry;
    Mat6 covariance;  // of its pose in the world, with the loops
  };

  [[nodiscard]] Estimate apply(Estimate estimate) const;
  [[nodiscard]] KeyframePoses apply(KeyframePoses poses) const;

  bool knows_gravity = false;
  Corrections keyframes;
  std::optional<Anchor> anchor;
  std::vector<std::pair<KeyframeId, KeyframeId>> loops;

  /// The pieces of the track that loops hold to the run's map. With any, the world is the map's.
  std::set<int> pieces_in_map;
};

}  // namespace sigmaslam
