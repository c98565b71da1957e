#include "objects/object_map.h"

#include "objects/measurement.h"
#include "objects/sight.h"

namespace sigmaslam {

ObjectMap::ObjectMap(const Rig& rig, const ObjectOptions& options)
    : detector_(rig.cameras.at(0)),
      max_depth_(options.max_depth),
      mapper_(make_mapper(options, Expiry::kTentativeOnly)) {}

void ObjectMap::update(std::span<const Detection> detections, const DepthImage& depth,
                       const Estimate& estimate) {
  if (last_stamp_ && estimate.stamp < *last_stamp_) {
    skips_.add("object_frames", "time runs backward at " + format_seconds(estimate.stamp) + " s");
    return;
  }
  last_stamp_ = estimate.stamp;
  const Sight sight(detector_, depth, estimate.world_from_body, max_depth_);
  const ObservationFrame frame{
      .stamp = estimate.stamp,
      .camera = estimate.world_from_body * detector_.body_from_camera.translation(),
      .observations = measure(detections, sight, estimate, skips_),
      .anchor = {estimate.keyframe, estimate.world_from_keyframe},
      .sight = &sight};
  mapper_->update(frame);
}

void ObjectMap::move_anchors(const KeyframePoses& poses) { mapper_->move_anchors(poses); }

std::vector<MapObject> ObjectMap::confirmed() const {
  std::vector<MapObject> objects = mapper_->objects();
  std::erase_if(objects, [](const MapObject& object) { return !object.confirmed; });
  return objects;
}

}  // namespace sigmaslam
