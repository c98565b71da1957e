#include <algorithm>

#include "io/stored.h"
#include "objects/objects_generated.h"
#include "objects/stored_objects.h"

namespace sigmaslam {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

Offset<stored::ObjectView> encode(Builder& builder, const Glimpse& glimpse) {
  const Surface& surface = glimpse.surface;
  std::vector<stored::ObjectSide> sides;
  sides.reserve(surface.sides.size());
  for (const auto& [inward, cut] : surface.sides) sides.emplace_back(to_stored(inward), cut);
  std::vector<float> points;
  for (const Vec3& point : surface.points) points.insert(points.end(), point.begin(), point.end());
  std::vector<stored::Vector3> planes;
  planes.reserve(surface.planes.size());
  for (const Vec3& normal : surface.planes) planes.push_back(to_stored(normal));
  const stored::Vector3 camera = to_stored(surface.camera);
  const stored::Vector3 middle = to_stored(surface.middle);
  return stored::CreateObjectViewDirect(builder, &camera, &sides, &points, &middle, surface.radius,
                                        &planes, glimpse.weight);
}

Offset<stored::ObjectEvidence> encode(Builder& builder, const RunEvidence& piece) {
  const stored::Matrix3 covariance = to_stored(piece.covariance);
  return stored::CreateObjectEvidence(builder, piece.run, piece.observations, &covariance);
}

Offset<stored::ObjectClass> encode(Builder& builder, const ClassBelief::Votes::value_type& entry) {
  return stored::CreateObjectClass(builder, builder.CreateString(entry.first), entry.second);
}

Offset<stored::ObjectLook> encode(Builder& builder, const LookMixture::Component& component) {
  const auto mean = builder.CreateVector(component.mean.data(), component.mean.size());
  const auto variance = builder.CreateVector(component.variance.data(), component.variance.size());
  return stored::CreateObjectLook(builder, component.count, mean, variance);
}

Offset<stored::ObjectThumbnail> encode(Builder& builder, const Thumbnail& thumbnail) {
  const cv::Mat3b& picture = thumbnail.picture;
  if (picture.empty()) return {};
  return stored::CreateObjectThumbnail(builder, picture.cols, picture.rows,
                                       builder.CreateVector(picture.data, 3 * picture.total()),
                                       thumbnail.quality);
}

template <class Items>
auto encode_all(Builder& builder, const Items& items) {
  std::vector<decltype(encode(builder, *items.begin()))> offsets;
  offsets.reserve(items.size());
  for (const auto& item : items) offsets.push_back(encode(builder, item));
  return builder.CreateVector(offsets);
}

Offset<stored::Object> encode(Builder& builder, const StoredObject& object, std::uint32_t anchor) {
  const auto& [landmark, estimate] = object;
  const Pose keyframe_from_world = landmark.anchor.world_from_keyframe.inverse();
  const stored::Vector3 position = to_stored(Vec3(keyframe_from_world * estimate.position));
  const stored::Matrix3 covariance = to_stored(landmark.to_anchor(estimate.covariance));
  const stored::Vector3 size = to_stored(estimate.size);
  const stored::Matrix3 axes =
      to_stored(Mat3(keyframe_from_world.rotationMatrix() * estimate.axes));
  const stored::Matrix3 pose_covariance = to_stored(landmark.pose_covariance);
  // One at a time, as the order of a call's arguments is the compiler's choice.
  const auto classes = encode_all(builder, landmark.classes.votes());
  const auto evidence = encode_all(builder, landmark.provenance.evidence);
  const auto views = encode_all(builder, landmark.shape.glimpses());
  const auto looks = encode_all(builder, landmark.looks.components());
  const auto thumbnail = encode(builder, landmark.thumbnail);
  const stored::LookKind kind = landmark.looks.kind() == LookVector::Kind::kEmbedding
                                    ? stored::LookKind::Embedding
                                    : stored::LookKind::Picture;
  const auto& [origin_run, origin_id] = landmark.provenance.origin;
  return stored::CreateObject(
      builder, landmark.id, anchor, origin_run, origin_id, landmark.provenance.moves, &position,
      &covariance, &size, &axes, estimate.confirmed, landmark.existence.log_odds(),
      landmark.observations, classes, evidence, &pose_covariance, views, kind, looks, thumbnail);
}

}  // namespace

MapPart encode_objects(const StoredObjects& stored) {
  MapPart part;
  Builder builder;
  std::map<KeyframeId, std::uint32_t> anchors;
  std::vector<Offset<stored::Object>> objects;
  for (const StoredObject& object : stored.objects) {
    const KeyframeId keyframe = object.landmark.anchor.keyframe;
    const auto [anchor, is_new] = anchors.try_emplace(keyframe, part.anchors.size());
    if (is_new) part.anchors.push_back(keyframe);
    objects.push_back(encode(builder, object, anchor->second));
  }
  std::vector<stored::ObjectRun> runs;
  runs.reserve(stored.runs.size());
  for (const auto& [run, frames] : stored.runs) runs.emplace_back(run, frames);
  part.head =
      finished(builder, stored::CreateObjectsDirect(builder, &objects, &runs, stored.next_id));
  return part;
}

}  // namespace sigmaslam
