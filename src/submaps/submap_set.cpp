#include "submaps/submap_set.h"

#include "base/error.h"
#include "volume/meshing.h"

namespace sigmaslam {
namespace {

constexpr float kMaxFusedWeight = 255;  // all that a cell can hold

}  // namespace

SubmapSet::SubmapSet(const MapOptions& options) : options_(options) {
  if (options.obstacle_band.low >= options.obstacle_band.high) {
    throw InputError("obstacle_min_height must be less than obstacle_max_height");
  }
}

bool SubmapSet::integrate(const DepthImage& image, const Estimate& estimate,
                          const std::optional<Pose>& aligned) {
  Pose world_from_camera = estimate.world_from_body * image.body_from_camera;
  if (!is_mappable(world_from_camera.translation())) {
    throw InputError(fmt::format(
        "the pose at {} s lies over {:.0f} km from the origin; subtract an offset from the poses",
        format_seconds(image.stamp), kMaxCoordinate / 1000));
  }
  const bool starts = !is_filling() ||
                      submaps_.back().path_to(world_from_camera) > options_.max_path ||
                      submaps_.back().overlap(image, world_from_camera, options_.volume.max_range) <
                          options_.min_overlap;
  if (starts) {
    start_submap(estimate);
  } else if (aligned) {
    world_from_camera = *aligned * image.body_from_camera;
  }
  submaps_.back().integrate(image, world_from_camera, options_.volume);
  keep_to_budget();
  return starts;
}

bool SubmapSet::is_filling() const {
  return !is_interrupted_ && !submaps_.empty() &&
         submaps_.back().generation() == Submap::kThisGeneration;
}

void SubmapSet::start_submap(const Estimate& estimate) {
  is_interrupted_ = false;
  if (is_filling()) submaps_.back().finish();
  // The submap before last has had time for a loop closure to move it.
  if (submaps_.size() >= 2) merge_revisit(submaps_.size() - 2, Submap::kThisGeneration);
  submaps_.emplace_back(estimate, options_.volume.voxel_size);
  is_settled_ = false;
}

bool SubmapSet::merge_revisit(std::size_t index, int first_generation) {
  const auto newer = submaps_.begin() + static_cast<std::ptrdiff_t>(index);
  const auto older = std::find_if(submaps_.begin(), newer, [&](const Submap& each) {
    // Only near anchors: merges must not chain a long way into one rigid piece.
    return each.generation() >= first_generation &&
           (newer->anchor_position() - each.anchor_position()).norm() <= options_.max_path / 2 &&
           each.is_repeated_by(*newer);
  });
  if (older == newer) return false;
  std::vector<const Submap*> between;
  for (const Submap& other : submaps_) {
    if (other.generation() > older->generation() && other.generation() <= newer->generation() &&
        &other != &*newer) {
      between.push_back(&other);
    }
  }
  older->absorb(*newer, between, options_.volume.max_weight);
  *newer = std::move(*older);
  submaps_.erase(older);
  return true;
}

void SubmapSet::keep_to_budget() {
  const std::size_t budget = static_cast<std::size_t>(options_.memory_budget) << 20;
  std::size_t resident = resident_bytes();
  for (auto oldest = submaps_.begin(); resident > budget && &*oldest != &submaps_.back();
       ++oldest) {
    resident -= oldest->resident_bytes();
    oldest->page_out();
  }
}

void SubmapSet::move_anchors(const KeyframePoses& poses) {
  for (Submap& submap : submaps_) submap.move_anchor(poses);
}

std::size_t SubmapSet::resident_bytes() const {
  std::size_t sum = 0;
  for (const Submap& submap : submaps_) sum += submap.resident_bytes();
  return sum;
}

Volume SubmapSet::fused() const {
  std::vector<PlacedVolume> sources;
  sources.reserve(submaps_.size());
  for (const Submap& submap : submaps_) {
    sources.push_back({&submap.volume(), submap.volume_from_world(), submap.generation()});
  }
  Volume world(options_.volume.voxel_size);
  fuse(sources, {kMaxFusedWeight}, world, [&] {
    for (const Submap& submap : submaps_) submap.evict();
  });
  return world;
}

Mesh SubmapSet::mesh() const { return surface_mesh(fused()); }

FloorPlan SubmapSet::floor_grid(const Vec3& up) const {
  return make_floor_plan(fused(), up, options_.obstacle_band);
}

}  // namespace sigmaslam
