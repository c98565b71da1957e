#include "store/stored_map.h"

#include <algorithm>
#include <ranges>

namespace sigmaslam {
namespace {

template <class Value>
std::map<KeyframeId, Value> renumbered(const std::map<KeyframeId, Value>& values,
                                       const std::map<KeyframeId, KeyframeId>& ids) {
  std::map<KeyframeId, Value> result;
  for (const auto& [id, value] : values) result.emplace(ids.at(id), value);
  return result;
}

/// Lets in a place unless several that it has let in look at the same from about the same spot.
class Crowd {
 public:
  bool admits(const Place& place, const Pose& map_from_body) {
    constexpr double kAlike = 0.4;  // rad
    constexpr int kMostAlike = 3;
    const Pose camera = map_from_body * place.body_from_cameras[0];
    const Ray ray{camera.translation(), camera.so3() * Vec3::UnitZ()};
    const double inverse_range = mean_inverse_range(place.points);
    const auto is_alike = [&](const Ray& other) {
      return (other.origin - ray.origin).norm() * inverse_range + (other.axis - ray.axis).norm() <
             kAlike;
    };
    if (std::ranges::count_if(rays_, is_alike) >= kMostAlike) return false;
    rays_.push_back(ray);
    return true;
  }

 private:
  struct Ray {
    Vec3 origin;
    Vec3 axis;
  };

  std::vector<Ray> rays_;
};

/// The newest places win, since rooms change. But they never push out those of the first run, which
/// keep the frame from wandering as one run builds on another.
void drop_crowded_places(StoredMap& map) {
  const RunId founder = map.runs.front().id;
  Crowd founders;
  Crowd others;
  std::vector<Place> kept;
  for (Place& place : map.places | std::views::reverse) {
    Crowd& crowd = map.origins.at(place.keyframe).run == founder ? founders : others;
    if (crowd.admits(place, map.graph.poses.at(place.keyframe))) kept.push_back(std::move(place));
  }
  std::ranges::reverse(kept);
  map.places = std::move(kept);
}

void drop_old_trajectories(std::vector<MapRun>& runs) {
  constexpr std::size_t kMostFrames = 200'000;
  std::size_t frames = 0;
  for (MapRun& run : runs | std::views::reverse) {
    frames += run.frames.size();
    if (frames > kMostFrames && &run != &runs.back()) run.frames = {};
  }
}

std::set<KeyframeId> needed_keyframes(const StoredMap& map) {
  std::set<KeyframeId> needed{map.graph.poses.begin()->first};
  const auto add = [&](const MapPart& part) {
    needed.insert(part.anchors.begin(), part.anchors.end());
  };
  for (const Place& place : map.places) needed.insert(place.keyframe);
  std::ranges::for_each(map.dense.submaps, add);
  if (map.dense.objects) add(*map.dense.objects);
  return needed;
}

}  // namespace

void DenseParts::renumber(const std::map<KeyframeId, KeyframeId>& ids) {
  const auto apply = [&](MapPart& part) {
    for (KeyframeId& anchor : part.anchors) anchor = ids.at(anchor);
  };
  std::ranges::for_each(submaps, apply);
  if (objects) apply(*objects);
}

void StoredMap::add(RunChart chart) {
  if (runs.empty()) {
    up = chart.up;
    graph.knows_gravity = chart.graph.knows_gravity;
  }
  for (const auto& [id, pose] : chart.graph.poses) {
    if (id >= 0) origins[id] = {chart.run.id, chart.stamps.at(id)};
    if (origins.contains(id)) graph.poses[id] = pose;
  }
  std::ranges::copy_if(chart.graph.edges, std::back_inserter(graph.edges),
                       [&](const Relation& edge) { return origins.contains(edge.parent); });
  for (Relation& edge : graph.edges) edge = as_posed(edge, graph.poses);
  std::ranges::move(chart.places, std::back_inserter(places));

  auto keyframe = chart.stamps.begin();
  for (const auto& [stamp, map_from_body] : chart.trajectory) {
    while (std::next(keyframe) != chart.stamps.end() && std::next(keyframe)->second <= stamp) {
      ++keyframe;
    }
    chart.run.frames.push_back(
        {stamp, keyframe->first, graph.poses.at(keyframe->first).inverse() * map_from_body});
  }
  chart.run.first_stamp = chart.trajectory.front().stamp;
  chart.run.last_stamp = chart.trajectory.back().stamp;
  add(std::move(chart.run));
}

void StoredMap::add(MapRun run) {
  const auto same = std::ranges::find(runs, run.id, &MapRun::id);
  if (same == runs.end()) {
    runs.push_back(std::move(run));
  } else if (run.last_stamp > same->last_stamp) {
    *same = std::move(run);
  }
}

void StoredMap::compact() {
  drop_crowded_places(*this);
  drop_old_trajectories(runs);
  const std::set<KeyframeId> needed = needed_keyframes(*this);
  if (needed.size() == graph.poses.size()) return;

  const KeyframePoses before = graph.poses;
  const std::map<KeyframeId, KeyframeId> stand_ins = graph.thin(needed);
  std::erase_if(origins, [&](const auto& entry) { return !needed.contains(entry.first); });
  for (MapRun& run : runs) {
    for (MapRun::Frame& frame : run.frames) {
      if (needed.contains(frame.keyframe)) continue;
      const Pose map_from_body = before.at(frame.keyframe) * frame.keyframe_from_body;
      frame.keyframe = stand_ins.at(frame.keyframe);
      frame.keyframe_from_body = before.at(frame.keyframe).inverse() * map_from_body;
    }
  }
}

void StoredMap::renumber(const std::map<KeyframeId, KeyframeId>& ids) {
  graph.poses = renumbered(graph.poses, ids);
  origins = renumbered(origins, ids);
  for (Relation& edge : graph.edges) {
    edge.parent = ids.at(edge.parent);
    edge.keyframe = ids.at(edge.keyframe);
  }
  for (Place& place : places) place.keyframe = ids.at(place.keyframe);
  for (MapRun& run : runs) {
    for (MapRun::Frame& frame : run.frames) frame.keyframe = ids.at(frame.keyframe);
  }
  dense.renumber(ids);
}

Trajectory StoredMap::trajectory(const MapRun& run) const {
  Trajectory poses;
  for (const auto& [stamp, keyframe, keyframe_from_body] : run.frames) {
    poses.push_back({stamp, graph.poses.at(keyframe) * keyframe_from_body});
  }
  return poses;
}

}  // namespace sigmaslam
