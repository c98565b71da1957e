#include "pipeline/loaded_map.h"

namespace sigmaslam {
namespace {

constexpr RunId kNoRun = 0;

ObjectOptions without_detector(ObjectOptions options) {
  options.detector.clear();  // a run's configuration may name one
  return options;
}

}  // namespace

LoadedMap::LoadedMap(const StoredMap& map, const SlamOptions& options)
    : poses_(map.graph.poses),
      up_(map.up),
      submaps_(options.map, clock_),
      objects_(map.runs.front().rig, without_detector(options.objects), clock_) {
  adopt(map.dense);
}

void LoadedMap::adopt(const DenseParts& parts) {
  submaps_.adopt(parts.submaps, poses_);
  if (parts.objects) objects_.adopt(*parts.objects, poses_, kNoRun);
  has_objects_ |= parts.objects.has_value();
}

RunResult LoadedMap::views(double resolution) {
  RunResult result{.up = up_};
  if (submaps_.snapshot()->size() > 0) submaps_.finish(poses_, result, resolution);
  if (has_objects_ || result.mesh) objects_.finish(poses_, result);
  return result;
}

DenseParts LoadedMap::save() { return {submaps_.save(kNoRun), objects_.save(kNoRun)}; }

}  // namespace sigmaslam
