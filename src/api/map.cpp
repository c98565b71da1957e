#include "api/map.h"

#include "api/conversions.h"
#include "pipeline/loaded_map.h"
#include "run/run.h"
#include "store/map_file.h"
#include "volume/coarsening.h"
#include "volume/meshing.h"

namespace sigmaslam::v1 {

struct DistanceField::State {
  core::DistanceField field;
};

struct Map::State {
  std::shared_ptr<const SubmapSet> submaps;
  int threads = 0;
  mutable std::once_flag fusing;
  mutable std::optional<Volume> volume;

  const Volume& fused() const {
    std::call_once(fusing, [&] { volume = submaps->fused(); });
    return *volume;
  }
};

namespace {

double length(double value, std::string_view name) {
  if (value >= 0 && std::isfinite(value)) return value;
  throw InputError(fmt::format("the {} must be finite and not negative", name));
}

Box box_of(const Vec3& low, const Vec3& high) {
  Box box(inward(low), inward(high));
  if (box.isEmpty()) throw InputError("a box's low corner lies above its high corner");
  return box;
}

}  // namespace

Map map_of(std::shared_ptr<const SubmapSet> submaps, int threads) {
  return Map(std::make_shared<Map::State>(std::move(submaps), threads));
}

SavedMap read_map(const std::filesystem::path& file, const Config& config) {
  const RunRequest request = request_of(config);
  return with_arena(request.threads, [&] {
    LoadedMap loaded(core::read_map(file), request.options);
    return SavedMap{map_of(loaded.submaps().snapshot(), request.threads),
                    outward_all(loaded.objects().objects())};
  });
}

std::optional<Clearance> DistanceField::at(const Vec3& point) const {
  const std::optional<DistanceSample> sample = state_->field.at(inward(point));
  if (!sample) return std::nullopt;
  return Clearance{sample->distance, outward(sample->gradient)};
}

Occupancy Map::occupancy(const Vec3& point) const {
  return guarded([&] { return outward(state_->submaps->occupancy(inward(point))); });
}

Occupancy Map::box_occupancy(const Vec3& low, const Vec3& high) const {
  return guarded([&] { return outward(state_->submaps->occupancy(box_of(low, high))); });
}

Occupancy Map::sweep_sphere(const Vec3& from, const Vec3& to, double radius) const {
  return guarded([&] {
    return outward(
        state_->submaps->sweep_sphere(inward(from), inward(to), length(radius, "radius")));
  });
}

RayStop Map::cast_ray(const Vec3& origin, const Vec3& direction, double range) const {
  if (inward(direction).isZero(0)) throw InputError("a ray's direction is zero");
  const core::RayStop stop = guarded([&] {
    return state_->submaps->cast_ray(inward(origin), inward(direction).stableNormalized(),
                                     length(range, "range"));
  });
  return {outward(stop.occupancy), stop.distance};
}

DistanceField Map::distance_field(const Vec3& low, const Vec3& high, double resolution) const {
  return with_arena(state_->threads, [&] {
    return DistanceField(std::make_shared<DistanceField::State>(
        state_->submaps->distance_field(box_of(low, high), length(resolution, "resolution"))));
  });
}

Mesh Map::mesh(double resolution) const {
  return with_arena(state_->threads, [&] {
    const bool is_coarse = length(resolution, "resolution") > state_->fused().voxel_size();
    core::Mesh mesh = surface_mesh(state_->fused());
    return outward(is_coarse ? coarsened(mesh, resolution) : std::move(mesh));
  });
}

std::optional<FloorGrid> Map::floor_grid(double resolution) const {
  return with_arena(state_->threads, [&]() -> std::optional<FloorGrid> {
    const bool is_coarse = length(resolution, "resolution") > state_->fused().voxel_size();
    const FloorPlan plan = make_floor_plan(state_->fused(), core::Vec3::UnitZ(),
                                           state_->submaps->options().obstacle_band);
    if (!plan.grid) return std::nullopt;
    return outward(is_coarse ? coarsened(*plan.grid, resolution) : *plan.grid);
  });
}

}  // namespace sigmaslam::v1
