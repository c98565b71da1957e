#include "objects/fragments.h"

#include <algorithm>
#include <set>

#include "objects/point_index.h"

namespace sigmaslam {
namespace {

constexpr double kMapMargin = 0.05;       // m, for how well two maps align
constexpr double kOccluderMargin = 0.15;  // m, for what stands on the occluder too

/// A cup has no room for a chair's margin.
double margin_for(const OrientedBox& box, double most) {
  constexpr double kShare = 0.15;  // of its diagonal
  return std::min(most, kShare * box.size.norm());
}

bool lies_in(const Shape& part, const Shape& whole, double margin = kMapMargin) {
  constexpr double kLeastShare = 0.6;
  return part.fit().share_inside(whole.fit().box, margin_for(whole.fit().box, margin)) >=
         kLeastShare;
}

bool outweighs(const StoredObject& whole, const StoredObject& fragment) {
  constexpr int kFarMore = 3;  // times the observations; two neighbours are seen about as often
  return whole.estimate.confirmed &&
         whole.estimate.observations >= kFarMore * fragment.estimate.observations;
}

bool are_near(const MapObject& a, const MapObject& b) {
  return 2 * (a.position - b.position).norm() < a.size.norm() + b.size.norm();
}

bool is_fragment_of(const StoredObject& fragment, const StoredObject& whole) {
  return are_near(fragment.estimate, whole.estimate) &&
         fragment.estimate.class_name == whole.estimate.class_name &&
         (lies_in(fragment.landmark.shape, whole.landmark.shape) ||
          lies_in(whole.landmark.shape, fragment.landmark.shape));
}

/// The range of `box`, if it fills the middle of the detection's box.
std::optional<double> range_if_shown(const Surface& view, const OrientedBox& box) {
  constexpr double kMargin = 0.1;  // m
  std::array<Vec3, 4> corners;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    corners[i] =
        view.sides[i].inward.cross(view.sides[(i + 1) % corners.size()].inward).normalized();
    if (corners[i].isZero()) return std::nullopt;
    if (corners[i].dot(view.middle - view.camera) < 0) corners[i] *= -1;
  }
  const Vec3 middle = (corners[0] + corners[1] + corners[2] + corners[3]).normalized();
  const auto hits = std::ranges::count_if(corners, [&](const Vec3& corner) {
    return box.meets_ray(view.camera, corner + middle, margin_for(box, kMargin));
  });
  if (hits < 3) return std::nullopt;
  return (box.centre - view.camera).norm();
}

/// One of a row of chairs also lies in line with the next. So a surface before the well-seen object
/// must belong to something else and be too low for its class, and one behind it must be too large
/// for its class.
bool is_phantom(const StoredObject& object, std::span<StoredObject* const> weightier) {
  constexpr double kFarLower = 0.6;
  constexpr double kFarLarger = 1.5;
  const MapObject& own = object.estimate;
  const bool is_occluder = std::ranges::any_of(weightier, [&](const StoredObject* other) {
    return other->estimate.class_name != own.class_name && are_near(own, other->estimate) &&
           lies_in(object.landmark.shape, other->landmark.shape, kOccluderMargin);
  });
  const std::vector<Glimpse>& glimpses = object.landmark.shape.glimpses();
  const auto explained = std::ranges::count_if(glimpses, [&](const Glimpse& glimpse) {
    const Surface view = glimpse.in_world();
    return std::ranges::any_of(weightier, [&](const StoredObject* other) {
      if (other->estimate.class_name != own.class_name) return false;
      const OrientedBox& box = other->landmark.shape.fit().box;
      const auto range = range_if_shown(view, box);
      if (!range) return false;
      return (view.middle - view.camera).norm() < *range
                 ? is_occluder && own.size.z() < kFarLower * box.size.z()
                 : own.size.norm() > kFarLarger * box.size.norm();
    });
  });
  return 2 * explained >= std::ssize(glimpses);
}

}  // namespace

StoredObjects without_fragments(StoredObjects stored) {
  constexpr double kReach = 5;  // m between an object and what it is taken for
  PointIndex<StoredObject*> index;
  for (StoredObject& object : stored.objects) index.insert(&object, object.estimate.position);
  std::set<ObjectId> gone;
  for (const StoredObject& object : stored.objects) {
    if (!object.estimate.confirmed) continue;
    std::vector<StoredObject*> weightier;
    index.for_each_within(object.estimate.position, kReach, [&](StoredObject* other) {
      if (outweighs(*other, object) && !gone.contains(other->landmark.id))
        weightier.push_back(other);
    });
    std::ranges::sort(weightier);
    const auto whole = std::ranges::find_if(
        weightier, [&](const StoredObject* other) { return is_fragment_of(object, *other); });
    if (whole != weightier.end()) {
      (*whole)->landmark.absorb(object.landmark);
      (*whole)->settle(true);
    }
    if (whole != weightier.end() || is_phantom(object, weightier)) gone.insert(object.landmark.id);
  }
  std::erase_if(stored.objects,
                [&](const StoredObject& object) { return gone.contains(object.landmark.id); });
  return stored;
}

}  // namespace sigmaslam
