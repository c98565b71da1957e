#include "submaps/submap.h"

#include "volume/integration.h"

namespace sigmaslam {
namespace {

constexpr int kOverlapColumns = 24;
constexpr int kOverlapDepths = 4;
constexpr double kLeastRepeatedShare = 0.25;  // of the newer surface, that the older submap knows
constexpr double kLeastAgreement = 0.7;       // of that, where it has a surface too

}  // namespace

Submap::Submap(const Estimate& estimate, const VolumeOptions& options)
    : options_(options),
      anchor_(estimate.keyframe),
      volume_from_anchor_(estimate.world_from_keyframe),
      volume_(options.voxel_size),
      last_position_(estimate.world_from_body.translation()) {}

Vec3 Submap::anchor_position() const {
  return volume_from_world_.inverse() * volume_from_anchor_.translation();
}

void Submap::move_anchor(const KeyframePoses& poses) {
  const auto found = poses.find(anchor_);
  if (found != poses.end()) volume_from_world_ = volume_from_anchor_ * found->second.inverse();
}

double Submap::path_to(const Pose& world_from_camera) const {
  return path_ + (volume_from_world_ * world_from_camera.translation() - last_position_).norm();
}

double Submap::overlap(const DepthImage& image, const Pose& world_from_camera) const {
  const Pose volume_from_camera = volume_from_world_ * world_from_camera;
  VolumeReader reader(volume_);
  const int stride = std::max(1, image.depth.cols / kOverlapColumns);
  int samples = 0;
  int known = 0;
  for (int y = stride / 2; y < image.depth.rows; y += stride) {
    for (int x = stride / 2; x < image.depth.cols; x += stride) {
      const double depth = image.depth(y, x) - kRampSigmas * std::abs(image.sigma(y, x));
      if (!(depth > 0 && std::isfinite(depth))) continue;
      for (int i = 0; i < kOverlapDepths; ++i) {
        // Each sample stands for an equal part of the pixel's cone.
        const double share = std::cbrt((i + 0.5) / kOverlapDepths);
        const Vec3 point =
            image.camera.back_project({x, y}, share * std::min(depth, options_.max_range));
        ++samples;
        known += reader.cell_at(volume_from_camera * point).known() ? 1 : 0;
      }
    }
  }
  return samples == 0 || volume_.chunks().empty() ? 1 : static_cast<double>(known) / samples;
}

void Submap::integrate(const DepthImage& image, const Pose& world_from_camera) {
  const Pose volume_from_camera = volume_from_world_ * world_from_camera;
  path_ = path_to(world_from_camera);
  last_position_ = volume_from_camera.translation();
  sigmaslam::integrate(image, volume_from_camera, options_, volume_);
}

bool Submap::is_repeated_by(const Submap& newer) const {
  constexpr int kStride = 7;  // shares no factor with a block's side
  const Pose volume_from_newer = volume_from_world_ * newer.volume_from_world_.inverse();
  VolumeReader reader(volume_);
  double surface = 0;
  double known = 0;
  double agreeing = 0;
  newer.volume_.for_each_block([&](const Index3& first, const Block& block) {
    for (int i = 0; i < cells_at(block.level); i += kStride) {
      if (block.cells[i].outside() || block.cells[i].hits == 0) continue;
      const Index3 voxel = first + block.offset(i);
      const Cell& cell = reader.cell_at(volume_from_newer * volume_.centre(voxel, block.level));
      surface += 1;
      known += cell.known() ? 1 : 0;
      agreeing += cell.known() && !cell.clear() ? 1 : 0;
    }
  });
  evict();
  return known >= kLeastRepeatedShare * surface && agreeing >= kLeastAgreement * known;
}

void Submap::absorb(const Submap& newer) {
  if (pages_) {
    volume_ = Volume(volume_, std::pmr::get_default_resource());
    pages_.reset();
  }
  const PlacedVolume source{&newer.volume_,
                            newer.volume_from_world_ * volume_from_world_.inverse()};
  fuse({&source, 1}, options_.max_weight, volume_);
}

void Submap::page_out() {
  if (pages_) return;
  pages_ = PageFile::create(volume_.bytes());
  if (pages_) volume_ = Volume(volume_, pages_->memory());
  evict();
}

void Submap::evict() const {
  if (pages_) pages_->evict();
}

}  // namespace sigmaslam
