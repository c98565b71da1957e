#pragma once

#include <vector>

#include "data/mesh.h"
#include "submaps/distance_field.h"
#include "submaps/map_options.h"
#include "submaps/submap.h"

namespace sigmaslam {

struct RayStop {
  Occupancy occupancy = Occupancy::kFree;  // free if nothing stopped the ray
  double distance = 0;                     // m
};

/// The dense map: occupancy submaps that hang on keyframes. Everything is in the world frame, in
/// metres. Any number of threads may call the const methods while none calls the others. A
/// copy is cheap, and is a map of its own: other threads can read it while the original changes.
class SubmapSet {
 public:
  /// Throws InputError for options that contradict each other.
  explicit SubmapSet(const MapOptions& options);

  /// `estimate` must be in the same world as the last call of move_anchors(). `aligned` is the
  /// body's pose where it fits the submap being filled; a new submap starts at the estimate's. True
  /// if one did.
  bool integrate(const DepthImage& image, const Estimate& estimate,
                 const std::optional<Pose>& aligned = std::nullopt);

  /// Submaps whose anchors are absent stay where they are.
  void move_anchors(const KeyframePoses& poses);

  /// The next image starts a submap: its pose may be far out against those so far.
  void interrupt() { is_interrupted_ = true; }

  /// One part for each submap that holds anything. `run` names the images that were integrated.
  [[nodiscard]] std::vector<MapPart> save(RunId run) const;

  /// Takes in a saved map, but for what it holds already, and moves all anchors to `poses`. That
  /// map counts as later than those before it, and earlier than any image. Its cells load on
  /// demand. An empty set takes on its voxel size. Throws InputError if it has another size or is
  /// damaged; any method throws that on meeting damaged cells.
  void adopt(std::span<const MapPart> parts, const KeyframePoses& poses);

  /// Merges the submaps that repeat those of earlier maps into them. Call it with the anchors at
  /// their final poses, and integrate nothing after it.
  void settle();

  [[nodiscard]] const MapOptions& options() const { return options_; }
  [[nodiscard]] std::span<const Submap> submaps() const { return submaps_; }

  /// True if the last submap may take the next image.
  [[nodiscard]] bool is_filling() const;

  [[nodiscard]] std::size_t size() const { return submaps_.size(); }

  /// Of the cells that are not on disk.
  [[nodiscard]] std::size_t resident_bytes() const;

  /// All submaps as one volume. The two views below each make it anew; to get several for the
  /// price of one, pass it to surface_mesh(), make_floor_plan() and make_octree().
  [[nodiscard]] Volume fused() const;

  [[nodiscard]] Mesh mesh() const;

  /// There is no grid, but a reason, unless `up` is z and a floor is found.
  [[nodiscard]] FloorPlan floor_grid(const Vec3& up) const;

  /// By the weighted mean of the submaps that know the point, unless a later map or run contradicts
  /// it.
  [[nodiscard]] Occupancy occupancy(const Vec3& point) const;

  /// Occupied if any voxel that the box touches is, else unknown if any is, else free.
  [[nodiscard]] Occupancy occupancy(const Box& box) const;

  /// The same for a sphere that moves along a segment.
  [[nodiscard]] Occupancy sweep_sphere(const Vec3& from, const Vec3& to, double radius) const;

  /// Stops where it enters the first voxel that is not free.
  [[nodiscard]] RayStop cast_ray(const Vec3& origin, const Vec3& direction, double range) const;

  /// Distances to whatever is not known to be free, the outside of `region` included. `resolution`
  /// is rounded to a whole number of voxels. Throws InputError for a grid that is too large.
  [[nodiscard]] DistanceField distance_field(const Box& region, double resolution) const;

 private:
  void start_submap(const Estimate& estimate);

  /// Into the first that it repeats, of `first_generation` or later, which then takes its place.
  bool merge_revisit(std::size_t index, int first_generation);
  void keep_to_budget();

  MapOptions options_;
  bool is_interrupted_ = false;
  bool is_settled_ = true;
  std::vector<Submap> submaps_;  // by generation, then by when they last changed
};

}  // namespace sigmaslam
