#include "submaps/submap.h"

#include "base/error.h"
#include "volume/integration.h"

namespace sigmaslam {
namespace {

constexpr int kOverlapColumns = 24;
constexpr int kOverlapDepths = 4;
constexpr double kLeastRepeatedShare = 0.25;  // of the newer surface, that the older submap knows
constexpr double kLeastAgreement = 0.7;       // of that, where it has a surface too

}  // namespace

Submap::Submap(const Estimate& estimate, double voxel_size)
    : header_{voxel_size, estimate.world_from_keyframe, {}, kThisGeneration},
      cells_(Volume(voxel_size)),
      anchor_(estimate.keyframe),
      last_position_(estimate.world_from_body.translation()) {
  place(Pose());
}

Submap::Submap(const MapPart& part, const KeyframePoses& poses)
    : header_(decode_header(part.head)),
      cells_([body = part.body, header = header_] { return decode_cells(body.bytes(), header); }),
      saved_cells_(part.body),
      anchor_(part.anchors.empty() ? 0 : part.anchors[0]) {
  move_anchor(poses);
  if (part.anchors.size() != 1 || !poses.contains(anchor_) || !is_near_mappable(world_bounds())) {
    throw InputError("the map is damaged: a submap has no place in it");
  }
}

MapPart Submap::save(RunId run) const {
  SubmapHeader named = header_;
  if (auto own = named.provenance.latest.extract(Provenance::kThisRun)) {
    named.provenance.add(run, own.mapped());
  }
  const Blob encoded([cells = cells_] {
    const Blob blob(encode_cells(cells.get()));
    cells.evict();
    return blob.packed();
  });
  return {{anchor_}, encode_header(named), saved_cells_.value_or(encoded)};
}

void Submap::place(const Pose& volume_from_world) {
  volume_from_world_ = volume_from_world;
  voxels_from_world_ = volume_from_world.matrix3x4() / header_.voxel_size;
}

Box Submap::world_bounds() const {
  return transformed(volume_from_world_.inverse(),
                     box_of_chunks(header_.chunk_bounds, header_.voxel_size));
}

Vec3 Submap::anchor_position() const {
  return volume_from_world().inverse() * header_.volume_from_anchor.translation();
}

void Submap::move_anchor(const KeyframePoses& poses) {
  const auto found = poses.find(anchor_);
  if (found == poses.end()) return;
  const bool has_moved = found->second.params() != header_.volume_from_anchor.params();
  place(has_moved ? header_.volume_from_anchor * found->second.inverse() : Pose());
}

double Submap::path_to(const Pose& world_from_camera) const {
  return path_ + (volume_from_world() * world_from_camera.translation() - last_position_).norm();
}

double Submap::overlap(const DepthImage& image, const Pose& world_from_camera,
                       double max_range) const {
  const Pose volume_from_camera = volume_from_world() * world_from_camera;
  VolumeReader reader(volume());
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
        const Vec3 point = image.camera.back_project({x, y}, share * std::min(depth, max_range));
        ++samples;
        known += reader.cell_at(volume_from_camera * point).known() ? 1 : 0;
      }
    }
  }
  return samples == 0 || volume().chunks().empty() ? 1 : static_cast<double>(known) / samples;
}

void Submap::integrate(const DepthImage& image, const Pose& world_from_camera,
                       const VolumeOptions& options) {
  const Pose volume_from_camera = volume_from_world() * world_from_camera;
  path_ = path_to(world_from_camera);
  last_position_ = volume_from_camera.translation();
  header_.provenance.add(Provenance::kThisRun, image.stamp);
  edit([&](Volume& volume) { sigmaslam::integrate(image, volume_from_camera, options, volume); });
}

void Submap::finish() {
  edit([](Volume& volume) { volume.compact(); });
}

bool Submap::is_repeated_by(const Submap& newer) const {
  constexpr int kStride = 7;  // shares no factor with a block's side
  const Pose volume_from_newer = volume_from_world() * newer.volume_from_world().inverse();
  VolumeReader reader(volume());
  double surface = 0;
  double known = 0;
  double agreeing = 0;
  newer.volume().for_each_block([&](const Index3& first, const Block& block) {
    for (int i = 0; i < cells_at(block.level); i += kStride) {
      if (block.cells[i].outside() || block.cells[i].hits == 0) continue;
      const Index3 voxel = first + block.offset(i);
      const Cell& cell = reader.cell_at(volume_from_newer * volume().centre(voxel, block.level));
      surface += 1;
      known += cell.known() ? 1 : 0;
      agreeing += cell.known() && !cell.clear() ? 1 : 0;
    }
  });
  evict();
  return known >= kLeastRepeatedShare * surface && agreeing >= kLeastAgreement * known;
}

void Submap::absorb(const Submap& newer, const std::vector<const Submap*>& between,
                    int max_weight) {
  const auto placed = [&](const Submap& other) {
    return PlacedVolume{&other.volume(), other.volume_from_world_ * volume_from_world_.inverse(),
                        other.generation()};
  };
  std::vector<PlacedVolume> corrections;
  for (const Submap* other : between) {
    if (other->world_bounds().intersects(world_bounds())) corrections.push_back(placed(*other));
  }
  const PlacedVolume source = placed(newer);
  edit([&](Volume& volume) {
    FusionRule rule{static_cast<float>(max_weight), generation(), true};
    fuse(corrections, rule, volume);
    rule.corrects_only = false;
    fuse({&source, 1}, rule, volume);
  });
  for (const Submap* other : between) other->evict();
  header_.generation = newer.generation();
  header_.provenance.add(newer.header_.provenance);
}

}  // namespace sigmaslam
