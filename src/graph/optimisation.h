#pragma once

#include <span>
#include <vector>

#include "graph/relation.h"

namespace sigmaslam {

/// Moves the poses (by id) that the edges name, all but `gauge`'s, to where they fit best. Loops
/// get a robust loss. With `keep_tilt` a pose only shifts and turns about z.
void optimise_poses(std::span<const Relation> links, std::span<const Relation> loops,
                    KeyframeId gauge, bool keep_tilt, std::vector<Pose>& poses);

}  // namespace sigmaslam
