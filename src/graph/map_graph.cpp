#include "graph/map_graph.h"

#include <algorithm>
#include <utility>

#include "graph/paths.h"

namespace sigmaslam {

std::map<KeyframeId, KeyframeId> MapGraph::thin(const std::set<KeyframeId>& kept) {
  std::erase_if(poses, [&](const auto& entry) { return !kept.contains(entry.first); });
  const FitEdges all{std::exchange(edges, {})};
  const std::map<KeyframeId, Relation> from_kept = Paths(all.relations(), poses).relations();

  std::map<std::pair<KeyframeId, KeyframeId>, Relation> surest;
  for (const Relation& edge : all.links) {
    const auto start = from_kept.find(edge.parent);
    if (start == from_kept.end()) continue;
    const Relation& end = from_kept.at(edge.keyframe);
    if (start->second.parent == end.parent) continue;
    const Relation joined = chained(chained(start->second, edge), reversed(end));
    Relation& known =
        surest.try_emplace(std::minmax(joined.parent, joined.keyframe), joined).first->second;
    if (variance_of(joined) < variance_of(known)) known = joined;
  }
  for (const auto& [ends, edge] : surest) edges.push_back(as_posed(edge, poses));

  std::map<KeyframeId, KeyframeId> stand_ins;
  for (const auto& [id, relation] : from_kept) stand_ins[id] = relation.parent;
  return stand_ins;
}

MapFit fit_to_map(const MapGraph& map, const FitEdges& edges) {
  MapFit fit{Paths(edges.relations(), map.poses).poses(map.poses)};
  fit.cost = optimise_poses(edges, map.poses.rbegin()->first + 1, false, fit.poses);
  return fit;
}

MapFit place_run(const MapGraph& map, FitEdges edges, bool may_bend) {
  // Each link ignores all the other ways by which its two keyframes are held together.
  constexpr double kLinkShare = 0.25;  // of its covariance
  constexpr double kFarBetter = 4;     // times less cost
  constexpr double kLeastGain = 100;
  for (Relation& link : edges.links) link.covariance *= kLinkShare;
  MapFit held = fit_to_map(map, edges);
  if (!may_bend || held.cost < kLeastGain) return held;
  MapFit bent = fit_with_map(map, std::move(edges), held.poses);
  return held.cost > kFarBetter * bent.cost + kLeastGain ? bent : held;
}

MapFit fit_with_map(const MapGraph& map, FitEdges edges, KeyframePoses start) {
  edges.links.insert(edges.links.end(), map.edges.begin(), map.edges.end());
  MapFit fit{std::move(start), true};
  fit.cost = optimise_poses(edges, map.poses.begin()->first + 1, false, fit.poses);
  return fit;
}

}  // namespace sigmaslam
