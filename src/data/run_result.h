#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/skips.h"
#include "data/estimate.h"
#include "data/floor_grid.h"
#include "data/map_object.h"
#include "data/mesh.h"
#include "data/octree.h"
#include "data/trajectory.h"
#include "geometry/rig.h"

namespace sigmaslam {

struct StageTime {
  std::string name;
  double seconds = 0;  // summed over threads
  std::size_t calls = 0;
};

/// How a run used the map that it started from.
struct MapUse {
  std::string file;  // as the user named it
  bool localise_only = false;
  std::optional<Stamp> relocalised_at;  // the first frame with a pose in the map
  std::size_t ties = 0;                 // the loops between the run and the map
};

/// Everything that a run leaves; the output files are views of it.
struct RunResult {
  std::string recording;  // as the user named it
  std::string format;
  Rig rig;
  bool given_poses = false;
  std::optional<MapUse> start_map;
  Vec3 up = Vec3::UnitZ();  // in the world frame; with given poses it need not be z

  std::vector<Estimate> causal;  // one for each frame, with or without a pose
  Trajectory trajectory;         // final
  std::optional<Mesh> mesh;
  std::optional<FloorGrid> grid;
  std::optional<Octree> octree;
  std::optional<std::vector<MapObject>> objects;

  std::size_t imu_samples = 0;
  std::size_t keyframes = 0;
  std::size_t loops = 0;
  std::size_t places = 0;
  std::size_t depth_images = 0;
  std::size_t submaps = 0;
  Skips skips;
  std::vector<std::string> warnings;
  bool interrupted = false;
  std::optional<std::string> error;  // the bad input that ended the run early

  std::vector<StageTime> stages;
  int threads = 0;
  double wall_seconds = 0;
  double cpu_seconds = 0;
  double peak_memory_mb = 0;
};

}  // namespace sigmaslam
