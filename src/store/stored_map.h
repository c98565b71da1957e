#pragma once

#include <optional>

#include "data/trajectory.h"
#include "graph/map_graph.h"
#include "places/place.h"

namespace sigmaslam {

/// A recording that went into a map.
struct MapRun {
  struct Frame {
    Stamp stamp = 0;
    KeyframeId keyframe = 0;
    Pose keyframe_from_body;
  };

  RunId id = 0;
  Stamp first_stamp = 0;  // of its frames with a pose
  Stamp last_stamp = 0;
  bool given_poses = false;
  Rig rig;
  std::vector<Frame> frames;  // none for old runs of a map that has many
};

/// Names a keyframe in every map that holds it.
struct KeyframeOrigin {
  RunId run = 0;
  Stamp stamp = 0;

  auto operator<=>(const KeyframeOrigin&) const = default;
};

struct DenseParts {
  std::vector<MapPart> submaps;
  std::optional<MapPart> objects;

  void renumber(const std::map<KeyframeId, KeyframeId>& ids);
};

/// What a run has found, in its map's frame if it has one. Its own keyframes count up from 0.
struct RunChart {
  MapRun run;      // without its stamps and frames
  MapGraph graph;  // the poses of the map's keyframes too, but only the run's edges and ties
  std::map<KeyframeId, Stamp> stamps;
  std::vector<Place> places;
  Trajectory trajectory;
  Vec3 up = Vec3::UnitZ();
};

/// What a map file holds (docs/maps.md). Pictures and cells stay in the file until they are read.
struct StoredMap {
  /// The chart must have a pose. The first run gives the map its frame.
  void add(RunChart chart);

  /// Keeps the longer of two with one id.
  void add(MapRun run);

  /// Drops what the map has several times, so that it grows with the ground covered and not with
  /// time: places that many others resemble, keyframes that carry nothing, and old trajectories.
  void compact();

  /// Gives each keyframe the id that `ids` has for it.
  void renumber(const std::map<KeyframeId, KeyframeId>& ids);

  [[nodiscard]] Trajectory trajectory(const MapRun& run) const;

  Vec3 up = Vec3::UnitZ();
  std::vector<MapRun> runs;
  MapGraph graph;
  std::map<KeyframeId, KeyframeOrigin> origins;
  std::vector<Place> places;
  DenseParts dense;
};

}  // namespace sigmaslam
