#pragma once

#include <vector>

#include "data/constraint.h"
#include "graph/relation.h"

namespace sigmaslam {

/// Loops and constraints get a robust loss.
struct FitEdges {
  std::vector<Relation> links;
  std::vector<Relation> loops;
  std::vector<Constraint> constraints;

  /// The links and the loops.
  [[nodiscard]] std::vector<const Relation*> relations() const;
};

/// Moves the poses from id `first_free` on to where the edges fit best, and gives the sum of the
/// squared errors that is left. With `keep_tilt` a pose only shifts and turns about z.
double optimise_poses(const FitEdges& edges, KeyframeId first_free, bool keep_tilt,
                      KeyframePoses& poses);

}  // namespace sigmaslam
