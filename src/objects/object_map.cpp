#include "objects/object_map.h"

#include "objects/fragments.h"
#include "objects/mapper.h"
#include "objects/measurement.h"
#include "objects/merging.h"
#include "objects/sight.h"

namespace sigmaslam {

ObjectMap::ObjectMap(const Rig& rig, const ObjectOptions& options)
    : detector_(rig.cameras.at(0)),
      max_depth_(options.max_depth),
      mapper_(make_mapper(options, Expiry::kTentativeOnly)),
      run_(kUnnamedRun) {}

ObjectMap::ObjectMap(ObjectMap&&) noexcept = default;
ObjectMap& ObjectMap::operator=(ObjectMap&&) noexcept = default;
ObjectMap::~ObjectMap() = default;

std::vector<Association> ObjectMap::update(std::span<const Detection> detections,
                                           const DepthImage& depth, const Estimate& estimate,
                                           const View& picture) {
  std::vector<Association> by_detection(detections.size());
  if (last_stamp_ && estimate.stamp < *last_stamp_) {
    skips_.add("object_frames", "time runs backward at " + format_seconds(estimate.stamp) + " s");
    return by_detection;
  }
  last_stamp_ = estimate.stamp;
  ++frames_;
  const Sight sight(detector_, depth, estimate.world_from_body, max_depth_);
  const ObservationFrame frame{
      .stamp = estimate.stamp,
      .camera = estimate.world_from_body * detector_.body_from_camera.translation(),
      .observations = measure(detections, sight, estimate, picture, skips_),
      .anchor = {estimate.keyframe, estimate.world_from_keyframe},
      .sight = &sight};
  std::vector<Association> associations = mapper_->update(frame);
  for (std::size_t i = 0; i < associations.size(); ++i) {
    by_detection[frame.observations[i].detection] = std::move(associations[i]);
  }
  return by_detection;
}

void ObjectMap::move_anchors(const KeyframePoses& poses) { mapper_->move_anchors(poses); }

std::vector<Constraint> ObjectMap::take_constraints() { return mapper_->take_constraints(); }

StoredObjects ObjectMap::store(RunId run) const {
  StoredObjects stored = mapper_->store();
  if (adopted_runs_) stored.runs = *adopted_runs_;
  if (frames_ > 0) stored.runs[run] = std::max(stored.runs[run], frames_);
  for (StoredObject& object : stored.objects) object.landmark.provenance.name_run(run);
  return stored;
}

void ObjectMap::adopt(const MapPart& part, const KeyframePoses& poses, RunId run) {
  StoredObjects theirs = decode_objects(part, poses);
  move_anchors(poses);
  StoredObjects ours = store(run);
  if (!adopted_runs_) std::swap(ours, theirs);
  StoredObjects merged = merge_objects(std::move(ours), std::move(theirs));
  adopted_runs_ = merged.runs;
  run_ = run;
  mapper_->load(std::move(merged), run);
}

std::optional<MapPart> ObjectMap::save(RunId run) const {
  if (frames_ == 0 && !adopted_runs_) return std::nullopt;
  return encode_objects(store(run));
}

void ObjectMap::settle() { mapper_->load(mapper_->store(), run_); }

void ObjectMap::weed() { mapper_->load(without_fragments(mapper_->store()), run_); }

std::vector<MapObject> ObjectMap::confirmed() const {
  std::vector<MapObject> objects = mapper_->objects();
  std::erase_if(objects, [](const MapObject& object) { return !object.confirmed; });
  return objects;
}

}  // namespace sigmaslam
