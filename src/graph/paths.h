#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "graph/relation.h"

namespace sigmaslam {

/// How far an edge moves what the rig sees, m^2.
double variance_of(const Relation& edge);

/// The surest path from any of some keyframes to each of the others (Dijkstra). A path's covariance
/// bounds the whole graph's from above, and does not depend on what an optimiser has made of the
/// edges. Memory goes with the span of the ids.
class Paths {
 public:
  struct Path {
    Relation relation;  // from the source
    double length = 0;  // m
    std::vector<const Relation*> edges;
  };

  /// The edges must outlive this. With a `target`, only the path to that one is known.
  Paths(std::span<const Relation* const> edges, const KeyframePoses& sources,
        std::optional<KeyframeId> target = std::nullopt);

  [[nodiscard]] Path to(KeyframeId keyframe) const;

  /// Each keyframe that is reached, sources too, as seen from its source.
  [[nodiscard]] std::map<KeyframeId, Relation> relations() const;

  /// The sources' poses, and those of all other keyframes along their paths.
  [[nodiscard]] KeyframePoses poses(KeyframePoses sources) const;

 private:
  [[nodiscard]] const Relation* last_edge(KeyframeId id) const { return last_edges_[id - first_]; }

  KeyframeId first_ = 0;
  std::vector<const Relation*> last_edges_;  // by id, from the first; null for a source
  std::vector<KeyframeId> reached_;          // the nearest first
};

}  // namespace sigmaslam
