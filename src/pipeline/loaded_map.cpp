#include "pipeline/loaded_map.h"

#include "pipeline/fragments.h"

namespace sigmaslam {
namespace {

constexpr RunId kNoRun = 0;

}  // namespace

LoadedMap::LoadedMap(const StoredMap& map, const SlamOptions& options)
    : poses_(map.graph.poses),
      up_(map.up),
      rig_(map.runs.front().rig),
      object_options_(options.objects),
      submaps_(options.map, clock_) {
  object_options_.detector.clear();  // a run's configuration may name one
  objects_.emplace(rig_, object_options_, clock_);
  adopt(map.dense);
}

void LoadedMap::adopt(const DenseParts& parts) {
  submaps_.adopt(parts.submaps, poses_);
  if (parts.objects) objects_->adopt(*parts.objects, poses_, kNoRun);
  has_objects_ |= parts.objects.has_value();
}

void LoadedMap::join_fragments() {
  const std::optional<MapPart> all = objects_->save(kNoRun);
  if (!all) return;
  objects_.emplace(rig_, object_options_, clock_)
      .adopt(without_fragments(*all, poses_), poses_, kNoRun);
}

RunResult LoadedMap::views(double resolution) {
  RunResult result{.up = up_};
  if (submaps_.snapshot()->size() > 0) submaps_.finish(poses_, result, resolution);
  if (has_objects_ || result.mesh) objects_->finish(poses_, result);
  return result;
}

DenseParts LoadedMap::save() { return {submaps_.save(kNoRun), objects_->save(kNoRun)}; }

}  // namespace sigmaslam
