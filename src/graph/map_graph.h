#pragma once

#include <set>

#include "graph/optimisation.h"

namespace sigmaslam {

/// The keyframes of a finished map. They are where the edges fit best, so each edge has the pose
/// that they make of it, and its covariance says how hard it is to bend. The first is the gauge.
struct MapGraph {
  KeyframePoses poses;
  std::vector<Relation> edges;
  bool knows_gravity = false;  // then z is up

  /// Leaves only `kept`, each of which takes over the edges of the keyframes nearest to it. Of the
  /// edges between two it keeps the surest. Gives the kept keyframe that stands in for each.
  std::map<KeyframeId, KeyframeId> thin(const std::set<KeyframeId>& kept);
};

struct MapFit {
  KeyframePoses poses;  // of the map's keyframes and the new ones
  bool has_bent_map = false;
  double cost = 0;  // the sum of the squared errors
};

/// Places new keyframes, whose ids follow the map's, by edges that tie them to it.
MapFit fit_to_map(const MapGraph& map, const FitEdges& edges);

/// Places a finished run, whose links have the poses of its own best shape. The map stays as it is,
/// unless it `may_bend` and the run contradicts it: by a new way between far ends, say.
MapFit place_run(const MapGraph& map, FitEdges edges, bool may_bend);

/// As fit_to_map(), from `start`, with all of the map's keyframes but the first free to give way.
MapFit fit_with_map(const MapGraph& map, FitEdges edges, KeyframePoses start);

}  // namespace sigmaslam
