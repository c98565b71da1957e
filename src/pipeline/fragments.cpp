#include "pipeline/fragments.h"

#include <algorithm>
#include <set>

#include "objects/stored_objects.h"

namespace sigmaslam {
namespace {

bool lies_in(const Shape& part, const Shape& whole) {
  constexpr double kLeastShare = 0.6;
  constexpr double kMargin = 0.05;  // m, for how well two maps align
  const std::vector<Vec3>& probes = part.fit().probes;
  const auto inside = std::ranges::count_if(
      probes, [&](const Vec3& probe) { return whole.fit().box.contains(probe, kMargin); });
  return static_cast<double>(inside) >= kLeastShare * static_cast<double>(probes.size());
}

bool is_fragment_of(const StoredObject& fragment, const StoredObject& whole) {
  constexpr int kFarMore = 3;  // times the observations; two neighbours are seen about as often
  const MapObject& a = fragment.estimate;
  const MapObject& b = whole.estimate;
  return a.confirmed && b.confirmed && b.observations >= kFarMore * a.observations &&
         2 * (a.position - b.position).norm() < a.size.norm() + b.size.norm() &&
         a.class_name == b.class_name &&
         (lies_in(fragment.landmark.shape, whole.landmark.shape) ||
          lies_in(whole.landmark.shape, fragment.landmark.shape));
}

}  // namespace

MapPart without_fragments(const MapPart& objects, const KeyframePoses& poses) {
  StoredObjects stored = decode_objects(objects, poses);
  std::set<ObjectId> gone;
  for (const StoredObject& fragment : stored.objects) {
    const auto whole = std::ranges::find_if(stored.objects, [&](const StoredObject& other) {
      return is_fragment_of(fragment, other) && !gone.contains(other.landmark.id);
    });
    if (whole == stored.objects.end()) continue;
    whole->landmark.absorb(fragment.landmark);
    whole->settle(true);
    gone.insert(fragment.landmark.id);
  }
  std::erase_if(stored.objects,
                [&](const StoredObject& object) { return gone.contains(object.landmark.id); });
  return encode_objects(stored);
}

}  // namespace sigmaslam
