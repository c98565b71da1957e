#include <Eigen/Cholesky>
#include <algorithm>

#include "io/detection_file.h"
#include "io/stored.h"
#include "io/text.h"
#include "objects/objects_generated.h"
#include "objects/stored_objects.h"

namespace sigmaslam {
namespace {

// Far above real use, and low enough that no sum or product of them overflows.
constexpr double kMaxLength = 1e9;  // m
constexpr double kLeastVariance = 1e-18;
constexpr int kMaxStoredCount = 1 << 28;
constexpr ObjectId kMaxId = ObjectId{1} << 52;
constexpr std::size_t kMaxPlanes = 16;
constexpr double kUnitTolerance = 1e-3;

bool is_within(double value, double low, double high) { return value >= low && value <= high; }

Vec3 point_of(const stored::Vector3& vector) {
  Vec3 point = from_stored(vector);
  require_sound(point.norm() < kMaxLength, "an object's place");
  return point;
}

Vec3 direction_of(const stored::Vector3& vector) {
  Vec3 direction = from_stored(vector);
  require_sound(direction.norm() < 1 + kUnitTolerance, "an object's direction");
  return direction;
}

/// Its eigenvalues must lie above `least`.
Mat3 covariance_of(const stored::Matrix3& matrix, double least) {
  Mat3 covariance = from_stored(matrix);
  require_sound(covariance.norm() < kMaxLength &&
                    covariance.isApprox(covariance.transpose(), kUnitTolerance) &&
                    (covariance - least * Mat3::Identity()).llt().info() == Eigen::Success,
                "an object's covariance");
  return covariance;
}

class Decoder {
 public:
  Decoder(const MapPart& part, const KeyframePoses& poses)
      : anchors_(part.anchors), poses_(poses), unread_(part.head.size()) {}

  StoredObject object(const stored::Object& from) {
    ObjectLandmark landmark{
        .id = from.id(),
        .anchor = anchor(from.anchor()),
        .classes = classes(from),
        .existence = Existence(from.existence_log_odds()),
        .observations = from.observations(),
        .looks = looks(from),
        .provenance = provenance(from),
        .pose_covariance = covariance_of(*from.pose_covariance(), -kUnitTolerance)};
    require_sound(is_within(from.existence_log_odds(), -Existence::kLimit, Existence::kLimit) &&
                      is_within(from.observations(), 1, kMaxStoredCount) &&
                      is_within(from.views()->size(), 1, Shape::kMaxGlimpses),
                  "an object");
    if (from.thumbnail() != nullptr) landmark.thumbnail = thumbnail(*from.thumbnail());
    std::vector<Glimpse> glimpses;
    for (const stored::ObjectView* view : *from.views()) {
      glimpses.push_back({surface(*view), landmark.anchor, kLongAgo, {}, view->probability()});
    }
    landmark.last_camera = glimpses.back().camera();
    landmark.shape = Shape(std::move(glimpses));

    MapObject estimate = landmark.describe(landmark.shape.fit().box);
    estimate.position = landmark.anchor.world_from_keyframe * point_of(*from.position());
    estimate.covariance = landmark.to_world(covariance_of(*from.covariance(), kLeastVariance));
    estimate.confirmed = from.confirmed();
    return {std::move(landmark), std::move(estimate)};
  }

 private:
  /// Many offsets may point at one list. This keeps a small file from filling the memory so.
  void read(std::size_t bytes) {
    require_sound(bytes <= unread_, "the objects");
    unread_ -= bytes;
  }

  [[nodiscard]] Anchor anchor(std::size_t index) const {
    const auto pose = index < anchors_.size() ? poses_.find(anchors_[index]) : poses_.end();
    require_sound(pose != poses_.end() && pose->second.translation().norm() < kMaxLength,
                  "an object's keyframe");
    return {pose->first, pose->second};
  }

  ClassBelief classes(const stored::Object& from) {
    ClassBelief::Votes votes;
    for (const stored::ObjectClass* entry : *from.classes()) {
      read(entry->name()->size() + sizeof(flatbuffers::uoffset_t));
      require_sound(
          is_utf8(entry->name()->string_view()) && is_within(entry->votes(), 0, kMaxStoredCount),
          "an object's class");
      votes[entry->name()->str()] = entry->votes();
    }
    require_sound(!votes.empty(), "an object's class");
    ClassBelief belief;
    belief.add(votes);
    return belief;
  }

  static ObjectProvenance provenance(const stored::Object& from) {
    require_sound(is_within(from.moves(), 0, kMaxStoredCount) &&
                      is_within(from.evidence()->size(), 1, ObjectProvenance::kMaxRuns),
                  "an object's evidence");
    ObjectProvenance provenance{{from.origin_run(), from.origin_id()}, from.moves()};
    for (const stored::ObjectEvidence* piece : *from.evidence()) {
      require_sound(is_within(piece->observations(), 0, kMaxStoredCount), "an object's evidence");
      provenance.add({piece->run(), piece->observations(),
                      covariance_of(*piece->covariance(), kLeastVariance)});
    }
    return provenance;
  }

  Surface surface(const stored::ObjectView& view) {
    const flatbuffers::Vector<float>& points = *view.points();
    Surface surface{.camera = point_of(*view.camera()),
                    .middle = point_of(*view.middle()),
                    .radius = view.radius()};
    require_sound(view.sides()->size() == surface.sides.size() && points.size() % 3 == 0 &&
                      is_within(points.size(), 3, 3 * Surface::kMaxPoints) &&
                      view.planes()->size() <= kMaxPlanes &&
                      is_within(view.radius(), kLeastVariance, kMaxLength) &&
                      is_within(view.probability(), kLeastVariance, 1 + kUnitTolerance),
                  "an object's view");
    read(sizeof(stored::ObjectSide) * surface.sides.size() + sizeof(float) * points.size());
    for (flatbuffers::uoffset_t i = 0; i < surface.sides.size(); ++i) {
      const stored::ObjectSide& side = *view.sides()->Get(i);
      surface.sides[i] = {direction_of(side.inward()), side.cut()};
    }
    for (flatbuffers::uoffset_t i = 0; i < points.size(); i += 3) {
      surface.points.push_back(point_of({points[i], points[i + 1], points[i + 2]}));
    }
    for (const stored::Vector3* plane : *view.planes()) {
      const Vec3& normal = surface.planes.emplace_back(from_stored(*plane));
      require_sound(std::abs(normal.norm() - 1) < kUnitTolerance, "an object's view");
    }
    return surface;
  }

  Eigen::ArrayXf values(const flatbuffers::Vector<float>& list, std::size_t length, float low) {
    constexpr float kMost = 5;  // looks have unit length
    require_sound(list.size() == length && is_within(length, 1, kMaxEmbeddingLength),
                  "an object's look");
    read(sizeof(float) * length);
    Eigen::ArrayXf values(length);
    std::copy(list.begin(), list.end(), values.begin());
    require_sound((values >= low && values <= kMost).all(), "an object's look");
    return values;
  }

  LookMixture looks(const stored::Object& from) {
    require_sound(from.look_kind() <= stored::LookKind::MAX &&
                      from.looks()->size() <= LookMixture::kMaxComponents,
                  "an object's look");
    std::vector<LookMixture::Component> components;
    for (const stored::ObjectLook* look : *from.looks()) {
      const std::size_t length = from.looks()->Get(0)->mean()->size();
      require_sound(is_within(look->count(), kLeastVariance, kMaxStoredCount), "an object's look");
      components.push_back({look->count(), values(*look->mean(), length, -1 - kUnitTolerance),
                            values(*look->variance(), length, kLeastVariance)});
    }
    return {from.look_kind() == stored::LookKind::Embedding ? LookVector::Kind::kEmbedding
                                                            : LookVector::Kind::kPicture,
            std::move(components)};
  }

  Thumbnail thumbnail(const stored::ObjectThumbnail& from) {
    require_sound(is_within(from.width(), 1, Thumbnail::kSide) &&
                      is_within(from.height(), 1, Thumbnail::kSide) &&
                      std::cmp_equal(from.rgb()->size(), 3 * from.width() * from.height()) &&
                      is_within(from.quality(), 0, kMaxLength),
                  "an object's thumbnail");
    read(from.rgb()->size());
    Thumbnail thumbnail{cv::Mat3b(from.height(), from.width()), from.quality()};
    std::copy_n(from.rgb()->data(), from.rgb()->size(), thumbnail.picture.data);
    return thumbnail;
  }

  const std::vector<KeyframeId>& anchors_;
  const KeyframePoses& poses_;
  std::size_t unread_;
};

}  // namespace

StoredObjects decode_objects(const MapPart& part, const KeyframePoses& poses) {
  const auto& root = verified<stored::Objects>(part.head, "the objects");
  StoredObjects stored{.next_id = root.next_id()};
  require_sound(stored.next_id >= 0 && stored.next_id <= kMaxId, "the objects' ids");
  for (const stored::ObjectRun* run : *root.runs()) {
    require_sound(run->frames() >= 0, "the objects' runs");
    stored.runs[run->id()] = run->frames();
  }
  Decoder decoder(part, poses);
  ObjectId last_id = -1;
  for (const stored::Object* object : *root.objects()) {
    require_sound(object->id() > last_id && object->id() < stored.next_id, "the objects' ids");
    last_id = object->id();
    stored.objects.push_back(decoder.object(*object));
  }
  return stored;
}

}  // namespace sigmaslam
