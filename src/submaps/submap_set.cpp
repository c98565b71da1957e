#include "submaps/submap_set.h"

#include "base/error.h"
#include "volume/integration.h"
#include "volume/meshing.h"

namespace sigmaslam {
namespace {

constexpr double kMaxDistance = 1e7;    // m from the origin; voxel indices fit an int
constexpr float kMaxFusedWeight = 255;  // all that a cell can hold

}  // namespace

SubmapSet::SubmapSet(const MapOptions& options) : options_(options) {
  if (options.obstacle_band.low >= options.obstacle_band.high) {
    throw InputError("obstacle_min_height must be less than obstacle_max_height");
  }
}

void SubmapSet::integrate(const DepthImage& image, const Estimate& estimate) {
  const Pose world_from_camera = estimate.world_from_body * image.body_from_camera;
  if (!(world_from_camera.translation().norm() < kMaxDistance)) {
    throw InputError(fmt::format("the pose at {} s lies over {:.0f} km from the origin",
                                 format_seconds(image.stamp), kMaxDistance / 1000));
  }
  if (!submaps_.empty()) {
    Submap& current = submaps_.back();
    const Pose pose = current.world_from_volume.inverse() * world_from_camera;
    current.path += (pose.translation() - last_position_).norm();
    // An empty submap would be left at once by every view.
    const bool view_left =
        !current.volume.chunks().empty() &&
        view_overlap(image, pose, options_.volume.max_range, current.volume) < options_.min_overlap;
    if (view_left || current.path > options_.max_path) start_submap(estimate);
  } else {
    start_submap(estimate);
  }
  Submap& current = submaps_.back();
  const Pose volume_from_camera = current.world_from_volume.inverse() * world_from_camera;
  sigmaslam::integrate(image, volume_from_camera, options_.volume, current.volume);
  last_position_ = volume_from_camera.translation();
}

void SubmapSet::start_submap(const Estimate& estimate) {
  if (!submaps_.empty()) submaps_.back().volume.compact();
  // The submap before last has had time for a loop closure to move it.
  if (submaps_.size() >= 2) merge_revisit(submaps_.size() - 2);
  submaps_.push_back({estimate.keyframe, estimate.world_from_keyframe.inverse(), Pose(),
                      Volume(options_.volume.voxel_size)});
}

void SubmapSet::merge_revisit(std::size_t index) {
  const Submap& newer = submaps_[index];
  for (std::size_t i = 0; i < index; ++i) {
    Submap& older = submaps_[i];
    // Only near anchors: merges must not chain a long way into one rigid piece.
    const double distance = (newer.anchor_position() - older.anchor_position()).norm();
    if (distance > options_.max_path / 2 || !repeats(newer, older)) continue;
    const PlacedVolume source{&newer.volume,
                              older.world_from_volume.inverse() * newer.world_from_volume};
    fuse({&source, 1}, options_.volume.max_weight, older.volume);
    submaps_.erase(submaps_.begin() + index);
    return;
  }
}

void SubmapSet::move_anchors(const KeyframePoses& poses) {
  for (Submap& submap : submaps_) {
    const auto found = poses.find(submap.anchor);
    if (found != poses.end()) submap.world_from_volume = found->second * submap.anchor_from_volume;
  }
}

std::size_t SubmapSet::bytes() const {
  std::size_t sum = 0;
  for (const Submap& submap : submaps_) sum += submap.volume.bytes();
  return sum;
}

Volume SubmapSet::fused() const {
  std::vector<PlacedVolume> sources;
  sources.reserve(submaps_.size());
  for (const Submap& submap : submaps_) sources.push_back(submap.placed());
  Volume world(options_.volume.voxel_size);
  fuse(sources, kMaxFusedWeight, world);
  return world;
}

Mesh SubmapSet::mesh() const { return surface_mesh(fused()); }

FloorPlan SubmapSet::floor_grid(const Vec3& up) const {
  return make_floor_plan(fused(), up, options_.obstacle_band);
}

}  // namespace sigmaslam
