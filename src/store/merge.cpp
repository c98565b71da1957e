#include "store/merge.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <utility>

#include "graph/loop_gate.h"
#include "places/places.h"

namespace sigmaslam {
namespace {

/// Of maps that contain each other, the first stands for all.
bool is_contained(std::span<const StoredMap> maps, std::size_t index) {
  for (std::size_t i = 0; i < maps.size(); ++i) {
    if (i != index && contains(maps[i], maps[index]) &&
        (i < index || !contains(maps[index], maps[i]))) {
      return true;
    }
  }
  return false;
}

/// A map that others join one by one.
class Joiner {
 public:
  explicit Joiner(StoredMap first) : map_(std::move(first)) {
    map_.dense = {};
    for (const Place& place : map_.places) places_.add(place);
  }

  [[nodiscard]] const StoredMap& map() const { return map_; }

  /// Changes nothing, and gives nothing, if the two do not overlap.
  std::optional<JoinedMaps::Source> join(StoredMap other) {
    const KeyframeId first_new = map_.graph.poses.rbegin()->first + 1;
    other.renumber(ids_for(other, first_new));
    const bool is_related = other.graph.poses.begin()->first < first_new;
    std::erase_if(other.places, [&](const Place& place) { return place.keyframe < first_new; });
    std::erase_if(other.graph.edges, [&](const Relation& edge) {
      return std::max(edge.keyframe, edge.parent) < first_new;
    });
    FitEdges edges{other.graph.edges, find_ties(other, is_related)};
    if (!is_related && edges.loops.empty()) return std::nullopt;

    MapGraph& graph = map_.graph;
    graph.poses = fit_with_map(graph, edges, fit_to_map(graph, edges).poses).poses;
    for (const Relation* edge : edges.relations()) graph.edges.push_back(*edge);
    for (Relation& edge : graph.edges) edge = as_posed(edge, graph.poses);
    map_.origins.merge(other.origins);
    for (MapRun& run : other.runs) map_.add(std::move(run));
    for (const Place& place : other.places) places_.add(map_.places.emplace_back(place));
    return {{JoinedMaps::Fate::kJoined, edges.loops.size(), std::move(other.dense)}};
  }

 private:
  /// A keyframe that both have keeps the id that it has here.
  [[nodiscard]] std::map<KeyframeId, KeyframeId> ids_for(const StoredMap& other,
                                                         KeyframeId next) const {
    std::map<KeyframeOrigin, KeyframeId> known;
    for (const auto& [id, origin] : map_.origins) known.emplace(origin, id);
    std::map<KeyframeId, KeyframeId> ids;
    for (const auto& [id, origin] : other.origins) {
      const auto same = known.extract(origin);
      ids[id] = same ? same.mapped() : next++;
    }
    return ids;
  }

  /// Each of the other's places is looked for as a frame of a run would be: anywhere, and failing
  /// that, where the nearest one that was found puts it.
  [[nodiscard]] std::vector<std::optional<Recognition>> recognise(const StoredMap& other) const {
    const KeyframePoses& poses = map_.graph.poses;
    std::vector<std::optional<Recognition>> anywhere(other.places.size());
    tbb::parallel_for(std::size_t{0}, anywhere.size(), [&](std::size_t i) {
      const Glance glance = other.places[i].glance();
      anywhere[i] = places_.recognise(glance, places_.features_of(glance), poses);
    });
    const auto pose_of = [&](std::size_t i) {
      return other.graph.poses.at(other.places[i].keyframe);
    };
    std::vector<std::size_t> guides;
    for (std::size_t i = 0; i < anywhere.size(); ++i) {
      if (anywhere[i]) guides.push_back(i);
    }
    std::vector<std::optional<Recognition>> found = anywhere;
    tbb::parallel_for(std::size_t{0}, found.size(), [&](std::size_t i) {
      if (found[i] || guides.empty()) return;
      const std::size_t guide = std::ranges::min(guides, {}, [&](std::size_t candidate) {
        return (pose_of(candidate).translation() - pose_of(i).translation()).norm();
      });
      const Pose guess =
          anywhere[guide]->map_from_body(poses) * pose_of(guide).inverse() * pose_of(i);
      found[i] = places_.find_near(other.places[i].glance(), guess, poses);
    });
    return found;
  }

  [[nodiscard]] std::vector<Relation> find_ties(const StoredMap& other, bool is_related) const {
    const std::vector<std::optional<Recognition>> found = recognise(other);
    const Relation unknown =
        unknown_relation(other.graph.poses.begin()->first, map_.graph.poses.begin()->first);
    LoopGate::Edges links;
    if (!is_related) links.push_back(&unknown);
    for (const MapGraph* graph : {&map_.graph, &other.graph}) {
      for (const Relation& edge : graph->edges) links.push_back(&edge);
    }
    LoopGate gate;
    const bool shares_gravity = map_.graph.knows_gravity && other.graph.knows_gravity;
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (!found[i]) continue;
      const Relation tie = found[i]->loop_from(other.places[i].keyframe);
      if (!shares_gravity || agrees_with_gravity(tie, map_.graph.poses.at(tie.parent),
                                                 other.graph.poses.at(tie.keyframe))) {
        gate.offer(tie, links);
      }
    }
    std::vector<Relation> ties;
    for (const Relation* tie : gate.with_accepted({})) ties.push_back(*tie);
    return ties;
  }

  StoredMap map_;
  Places places_;
};

}  // namespace

bool contains(const StoredMap& map, const StoredMap& other) {
  return std::ranges::all_of(other.runs, [&](const MapRun& run) {
    const auto same = std::ranges::find(map.runs, run.id, &MapRun::id);
    return same != map.runs.end() && same->last_stamp >= run.last_stamp;
  });
}

JoinedMaps join_maps(std::vector<StoredMap> maps) {
  std::vector<JoinedMaps::Source> sources(maps.size());
  std::vector<std::size_t> waiting;
  for (std::size_t i = 0; i < maps.size(); ++i) {
    if (is_contained(maps, i)) {
      sources[i].fate = JoinedMaps::Fate::kContained;
    } else {
      waiting.push_back(i);
    }
  }
  StoredMap& first = maps[waiting.front()];
  sources[waiting.front()] = {JoinedMaps::Fate::kJoined, 0, first.dense};
  waiting.erase(waiting.begin());

  // A map may overlap only one that comes after it.
  Joiner joiner(std::move(first));
  const auto joins = [&](std::size_t i) {
    auto source = joiner.join(maps[i]);
    if (source) sources[i] = std::move(*source);
    return source.has_value();
  };
  for (std::size_t before = 0; std::exchange(before, waiting.size()) != waiting.size();) {
    std::erase_if(waiting, joins);
  }
  return {joiner.map(), std::move(sources)};
}

}  // namespace sigmaslam
