#pragma once

#include "pipeline/map_stage.h"
#include "pipeline/object_stage.h"
#include "pipeline/slam_options.h"
#include "store/stored_map.h"

namespace sigmaslam {

/// The submaps and objects of a stored map, without a run. Errors are InputError.
class LoadedMap {
 public:
  LoadedMap(const StoredMap& map, const SlamOptions& options);

  /// Fuses in those of another map, which hang on this one's keyframes and count as later.
  void adopt(const DenseParts& parts);

  /// Call it after the last adopt(). See ObjectMap::weed().
  void weed_objects() { objects_.weed(poses_); }

  /// The mesh, grid, octree and objects, as far as the map has them, none finer than `resolution`.
  RunResult views(double resolution = 0);

  [[nodiscard]] DenseParts save();

  [[nodiscard]] MapStage& submaps() { return submaps_; }
  [[nodiscard]] ObjectStage& objects() { return objects_; }

 private:
  KeyframePoses poses_;
  Vec3 up_;
  bool has_objects_ = false;
  StageClock clock_;
  MapStage submaps_;
  ObjectStage objects_;
};

}  // namespace sigmaslam
