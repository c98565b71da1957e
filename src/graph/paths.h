#pragma once

#include <span>
#include <vector>

#include "graph/relation.h"

namespace sigmaslam {

/// The surest path from one keyframe to each of the others (Dijkstra). A path's covariance bounds
/// the whole graph's from above, and does not depend on what an optimiser has made of the edges.
class Paths {
 public:
  struct Path {
    Relation relation;  // from the source
    double length = 0;  // m
    std::vector<const Relation*> edges;
  };

  /// The edges must connect all their keyframes, and outlive this.
  Paths(std::span<const Relation* const> edges, KeyframeId source);

  [[nodiscard]] Path to(KeyframeId keyframe) const;

  /// By id, each keyframe's pose along its path.
  [[nodiscard]] std::vector<Pose> poses(const Pose& world_from_source) const;

 private:
  KeyframeId source_;
  std::vector<const Relation*> last_edges_;  // by id
  std::vector<KeyframeId> reached_;          // the nearest first, without the source
};

}  // namespace sigmaslam
