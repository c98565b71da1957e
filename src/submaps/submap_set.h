#pragma once

#include <vector>

#include "data/mesh.h"
#include "submaps/map_options.h"
#include "submaps/submap.h"

namespace sigmaslam {

/// The dense map: occupancy submaps that hang on keyframes.
class SubmapSet {
 public:
  /// Throws InputError for options that contradict each other.
  explicit SubmapSet(const MapOptions& options);

  /// `estimate` must be in the same world as the last call of move_anchors().
  void integrate(const DepthImage& image, const Estimate& estimate);

  /// Submaps whose anchors are absent stay where they are.
  void move_anchors(const KeyframePoses& poses);

  [[nodiscard]] std::size_t size() const { return submaps_.size(); }

  /// The memory that the cells take.
  [[nodiscard]] std::size_t bytes() const;

  /// All submaps as one volume in the world frame. The two views below each make it anew; to get
  /// both for the price of one, pass it to surface_mesh() and make_floor_plan().
  [[nodiscard]] Volume fused() const;

  [[nodiscard]] Mesh mesh() const;

  /// `up` is in the world frame. There is no grid, but a reason, unless it is z and a floor is
  /// found.
  [[nodiscard]] FloorPlan floor_grid(const Vec3& up) const;

 private:
  void start_submap(const Estimate& estimate);
  void merge_revisit(std::size_t index);

  MapOptions options_;
  std::vector<Submap> submaps_;        // the last one is being filled
  Vec3 last_position_ = Vec3::Zero();  // of the camera, in that one's frame
};

}  // namespace sigmaslam
