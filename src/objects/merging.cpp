#include "objects/merging.h"

#include <algorithm>
#include <tuple>

#include "objects/mahalanobis.h"
#include "objects/point_index.h"

namespace sigmaslam {
namespace {

constexpr double kAlignmentSigma = 0.05;  // m, between two maps at one object
constexpr double kReach = 0.5;            // m, besides the size
constexpr double kMinAgreement = 0.5;
// Under another label, it takes the same box: a cup agrees with all views of its table.
constexpr double kMinAgreementAcrossClasses = 0.8;

using Partners = std::vector<const StoredObject*>;  // for each object of the first map, or null

ObjectId id_of(const StoredObject& object) { return object.landmark.id; }

/// Whether `map` holds every frame that went into `other`.
bool covers(const StoredObjects& map, const StoredObjects& other) {
  return !other.runs.empty() && std::ranges::all_of(other.runs, [&](const auto& run) {
    const auto own = map.runs.find(run.first);
    return own != map.runs.end() && own->second >= run.second;
  });
}

/// The squared distance in sigmas, if each object lies in the boxes that the other was seen in.
std::optional<double> distance_if_one(const ObjectLandmark& a, const ObjectLandmark& b) {
  const Shape::Fit& fit_a = a.shape.fit();
  const Shape::Fit& fit_b = b.shape.fit();
  const Vec3 gap = fit_a.box.centre - fit_b.box.centre;
  const Mat3 covariance = fit_a.centre_covariance + fit_b.centre_covariance +
                          kAlignmentSigma * kAlignmentSigma * Mat3::Identity();
  const double distance = mahalanobis(gap, covariance);
  if (distance > kInlierGate) return std::nullopt;
  const auto [less, more] = std::minmax({a.shape.agreement(fit_b.probes, kAlignmentSigma),
                                         b.shape.agreement(fit_a.probes, kAlignmentSigma)});
  if (a.classes.likeliest() == b.classes.likeliest()) {
    return more >= kMinAgreement ? std::optional(distance) : std::nullopt;
  }
  return less >= kMinAgreementAcrossClasses ? std::optional(kInlierGate + distance) : std::nullopt;
}

Partners partners_by_origin(const StoredObjects& first, const StoredObjects& second) {
  std::map<std::pair<RunId, ObjectId>, const StoredObject*> by_origin;
  for (const StoredObject& object : second.objects) {
    by_origin.emplace(object.landmark.provenance.origin, &object);
  }
  Partners partners;
  for (const StoredObject& object : first.objects) {
    const auto same = by_origin.extract(object.landmark.provenance.origin);
    partners.push_back(same ? same.mapped() : nullptr);
  }
  return partners;
}

std::vector<bool> taken_of(const StoredObjects& second, const Partners& partners) {
  std::vector<bool> taken(second.objects.size());
  for (const StoredObject* partner : partners) {
    if (partner != nullptr) taken[partner - second.objects.data()] = true;
  }
  return taken;
}

/// One to one, the nearest first.
void pair_by_place(const StoredObjects& first, const StoredObjects& second, Partners& partners) {
  PointIndex<std::size_t> index;
  for (std::size_t j = 0; j < second.objects.size(); ++j) {
    index.insert(j, second.objects[j].landmark.shape.fit().box.centre);
  }
  std::vector<std::tuple<double, std::size_t, std::size_t>> pairs;
  for (std::size_t i = 0; i < partners.size(); ++i) {
    if (partners[i] != nullptr) continue;
    constexpr double kMaxReach = 20;  // m
    const ObjectLandmark& own = first.objects[i].landmark;
    const OrientedBox& box = own.shape.fit().box;
    index.for_each_within(box.centre, std::min(kReach + box.size.norm(), kMaxReach), [&](auto j) {
      const auto distance = distance_if_one(own, second.objects[j].landmark);
      if (distance) pairs.emplace_back(*distance, i, j);
    });
  }
  std::ranges::sort(pairs);
  std::vector<bool> taken = taken_of(second, partners);
  for (const auto& [distance, i, j] : pairs) {
    if (partners[i] != nullptr || taken[j]) continue;
    partners[i] = &second.objects[j];
    taken[j] = true;
  }
}

/// Whether the object was detected in a run that `map` knows nothing of.
bool is_news_to(const StoredObject& object, const StoredObjects& map) {
  return std::ranges::any_of(object.landmark.provenance.evidence, [&](const RunEvidence& piece) {
    return !map.runs.contains(piece.run);
  });
}

/// The maps' clocks do not compare, so it is what each knew of the other that says which is newer.
StoredObject combine(const StoredObject& a, const StoredObjects& map_a, const StoredObject& b,
                     const StoredObjects& map_b) {
  const ObjectProvenance& past_a = a.landmark.provenance;
  const ObjectProvenance& past_b = b.landmark.provenance;
  if (past_a.origin == past_b.origin && !distance_if_one(a.landmark, b.landmark)) {
    return past_b.moves > past_a.moves ? b : a;
  }
  if (a.estimate.confirmed != b.estimate.confirmed) {
    const bool is_there = a.estimate.confirmed ? is_news_to(a, map_b) : is_news_to(b, map_a);
    if (!is_there) return a.estimate.confirmed ? b : a;
  }
  if (!is_news_to(a, map_b) || !is_news_to(b, map_a)) {
    const bool b_holds_more = b.landmark.observations > a.landmark.observations;
    return is_news_to(b, map_a) || (!is_news_to(a, map_b) && b_holds_more) ? b : a;
  }
  StoredObject both = a;
  both.landmark.absorb(b.landmark);
  both.settle(a.estimate.confirmed || b.estimate.confirmed);
  return both;
}

}  // namespace

StoredObjects merge_objects(StoredObjects first, StoredObjects second) {
  if (covers(first, second)) return first;
  const bool is_superseded = covers(second, first);
  Partners partners = partners_by_origin(first, second);
  pair_by_place(first, second, partners);

  StoredObjects merged{.runs = first.runs, .next_id = std::max(first.next_id, second.next_id)};
  const auto add = [&](StoredObject object, ObjectId id) {
    object.landmark.id = object.estimate.id = id;
    merged.objects.push_back(std::move(object));
  };
  for (std::size_t i = 0; i < partners.size(); ++i) {
    StoredObject& own = first.objects[i];
    const ObjectId id = own.landmark.id;
    if (partners[i] != nullptr) {
      add(is_superseded ? *partners[i] : combine(own, first, *partners[i], second), id);
    } else if (!is_superseded) {
      add(std::move(own), id);
    }
  }
  const std::vector<bool> taken = taken_of(second, partners);
  for (std::size_t j = 0; j < taken.size(); ++j) {
    if (taken[j]) continue;
    const ObjectId id = second.objects[j].landmark.id;
    // What was tentative at a checkpoint has an id that the checkpoint does not use.
    const bool is_free =
        id >= first.next_id ||
        (is_superseded && !std::ranges::binary_search(first.objects, id, {}, id_of));
    add(std::move(second.objects[j]), is_free ? id : merged.next_id++);
  }
  std::ranges::sort(merged.objects, {}, id_of);
  for (const auto& [run, frames] : second.runs)
    merged.runs[run] = std::max(merged.runs[run], frames);
  return merged;
}

}  // namespace sigmaslam
