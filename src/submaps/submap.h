#pragma once

#include "data/depth_image.h"
#include "data/estimate.h"
#include "submaps/page_file.h"
#include "volume/fusion.h"
#include "volume/sensor_model.h"

namespace sigmaslam {

/// A volume that hangs on a keyframe. Its frame is the world's as it was when the submap began, so
/// that submaps whose anchors have not moved fuse cell for cell, without blur.
class Submap {
 public:
  Submap(const Estimate& estimate, const VolumeOptions& options);
  Submap(const Submap&) = delete;
  Submap& operator=(const Submap&) = delete;
  ~Submap() = default;

  [[nodiscard]] const Volume& volume() const { return volume_; }
  [[nodiscard]] const Pose& volume_from_world() const { return volume_from_world_; }
  [[nodiscard]] Vec3 anchor_position() const;
  void move_anchor(const KeyframePoses& poses);

  /// How far the camera will have travelled in this submap once it gets to `world_from_camera`.
  [[nodiscard]] double path_to(const Pose& world_from_camera) const;

  /// The share of the space before an image's surfaces that is known here; 1 if either is empty.
  [[nodiscard]] double overlap(const DepthImage& image, const Pose& world_from_camera) const;

  void integrate(const DepthImage& image, const Pose& world_from_camera);
  void finish() { volume_.compact(); }

  /// True if this submap has seen much of the surface of `newer`, and saw it in the same place.
  [[nodiscard]] bool is_repeated_by(const Submap& newer) const;
  void absorb(const Submap& newer);

  /// Moves the cells to disk, if there is room there. They can still be read.
  void page_out();

  /// Forgets the pages that reading has brought back from disk.
  void evict() const;

  /// Of the cells that are not on disk.
  [[nodiscard]] std::size_t resident_bytes() const { return pages_ ? 0 : volume_.bytes(); }

 private:
  VolumeOptions options_;
  KeyframeId anchor_;
  Pose volume_from_anchor_;
  Pose volume_from_world_;
  std::unique_ptr<PageFile> pages_;  // outlives the volume
  Volume volume_;
  Vec3 last_position_;  // of the camera, in the volume's frame
  double path_ = 0;
};

}  // namespace sigmaslam
