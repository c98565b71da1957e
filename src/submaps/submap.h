#pragma once

#include "data/depth_image.h"
#include "submaps/shared_volume.h"
#include "submaps/submap_format.h"
#include "volume/fusion.h"
#include "volume/sensor_model.h"

namespace sigmaslam {

/// A volume that hangs on a keyframe. Its frame is the world's as it was when the submap began, so
/// that submaps whose anchors have not moved fuse cell for cell, without blur. Copies are cheap.
class Submap {
 public:
  static constexpr int kThisGeneration = INT_MAX;

  Submap(const Estimate& estimate, double voxel_size);

  /// Throws InputError if the part is damaged, or on first use if its body is.
  Submap(const MapPart& part, const KeyframePoses& poses);

  /// The cells are encoded, as they are now, whenever the part's body is read.
  [[nodiscard]] MapPart save(RunId run) const;

  [[nodiscard]] int generation() const { return header_.generation; }
  void set_generation(int generation) { header_.generation = generation; }

  [[nodiscard]] const SubmapHeader& header() const { return header_; }
  [[nodiscard]] const Volume& volume() const { return cells_.get(); }
  [[nodiscard]] const Pose& volume_from_world() const { return volume_from_world_; }
  [[nodiscard]] KeyframeId anchor() const { return anchor_; }
  [[nodiscard]] Vec3 anchor_position() const;
  void move_anchor(const KeyframePoses& poses);

  /// The voxel that holds a point of the world.
  [[nodiscard]] Index3 voxel_at(const Vec3& point) const {
    return floor_index(voxels_from_world_ * point.homogeneous());
  }

  /// How far the camera will have travelled in this submap once it gets to `world_from_camera`.
  [[nodiscard]] double path_to(const Pose& world_from_camera) const;

  /// The share of the space before an image's surfaces that is known here; 1 if either is empty.
  [[nodiscard]] double overlap(const DepthImage& image, const Pose& world_from_camera,
                               double max_range) const;

  void integrate(const DepthImage& image, const Pose& world_from_camera,
                 const VolumeOptions& options);
  void finish();

  /// True if this submap has seen much of the surface of `newer`, and saw it in the same place.
  [[nodiscard]] bool is_repeated_by(const Submap& newer) const;

  /// Takes in `newer`, and so joins its generation. `between` are the other submaps of generations
  /// after this one's, up to that: what they contradict here must not pass for new.
  void absorb(const Submap& newer, const std::vector<const Submap*>& between, int max_weight);

  [[nodiscard]] Box world_bounds() const;

  void page_out() { cells_.page_out(); }
  void evict() const { cells_.evict(); }
  [[nodiscard]] std::size_t resident_bytes() const { return cells_.resident_bytes(); }

 private:
  void place(const Pose& volume_from_world);

  template <class Change>
  void edit(Change change) {
    change(cells_.edit());
    header_.chunk_bounds = volume().chunk_bounds();
    saved_cells_.reset();
  }

  Eigen::Matrix<double, 3, 4> voxels_from_world_;
  SubmapHeader header_;
  SharedVolume cells_;
  Pose volume_from_world_;
  std::optional<Blob> saved_cells_;  // while they are as they were read
  KeyframeId anchor_;
  Vec3 last_position_ = Vec3::Zero();  // of the camera, in the volume's frame
  double path_ = 0;
};

}  // namespace sigmaslam
