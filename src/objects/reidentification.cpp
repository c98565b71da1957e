#include "objects/reidentification.h"

#include <algorithm>
#include <cmath>

namespace sigmaslam {
namespace {

constexpr double kGoneBelow = 0.1;  // of existence
constexpr double kMaxLogSizeRatio = 0.35;
constexpr double kMoveSigmas = 5;  // nearer than this, it may be the poses that have moved
// From a new place an object is seen from a new side, which its mixture's variances know nothing
// of. So looks are compared by their squared distance.
constexpr float kMaxLookDistance = 0.35F;
constexpr float kMaxLookRatio = 1.5F;  // to that of the best-fitting object of the class

bool is_gone(const Track& track) {
  return track.was_ever_confirmed() && track.landmark().existence.probability() < kGoneBelow;
}

bool may_be_one(const Track& gone, const Track& found) {
  const ObjectLandmark& old = gone.landmark();
  const ObjectLandmark& young = found.landmark();
  if (!found.is_confirmed() || young.id < old.id || found.still_since() <= old.last_stamp ||
      young.provenance.moves > 0 || young.classes.likeliest() != old.classes.likeliest()) {
    return false;
  }
  const double size_ratio =
      young.shape.recent_fit().box.size.norm() / old.shape.recent_fit().box.size.norm();
  return std::abs(std::log(size_ratio)) < kMaxLogSizeRatio &&
         (found.place() - gone.place()).norm() > kMoveSigmas * found.drift_since(gone) &&
         young.looks.distance(old.looks) < kMaxLookDistance;
}

/// Where all objects of a class look much the same, a small distance alone says nothing.
bool looks_likest(const ObjectLandmark& gone, const ObjectLandmark& found,
                  const TrackTable& tracks) {
  const float own = found.looks.distance(gone.looks);
  return std::ranges::none_of(tracks, [&](const auto& entry) {
    const ObjectLandmark& other = entry.second.landmark();
    return other.id != found.id && entry.second.is_confirmed() &&
           other.classes.likeliest() == found.classes.likeliest() &&
           kMaxLookRatio * found.looks.distance(other.looks) < own;
  });
}

}  // namespace

void Reidentification::note(const Track& track, bool was_confirmed) {
  const ObjectId id = track.landmark().id;
  const bool has_just_gone = is_gone(track) && gone_.insert(id).second;
  if (has_just_gone || (track.is_confirmed() && !was_confirmed)) news_.insert(id);
}

std::optional<Reidentification::Pair> Reidentification::next(TrackTable& tracks) {
  if (news_.empty()) return std::nullopt;
  std::erase_if(gone_, [&](ObjectId id) {
    const Track* track = tracks.find(id);
    return track == nullptr || !is_gone(*track);
  });
  while (!news_.empty()) {
    Track* track = tracks.find(news_.extract(news_.begin()).value());
    if (track == nullptr) continue;
    std::vector<Pair> pairs;
    if (is_gone(*track)) {
      for (auto& [id, found] : tracks) pairs.push_back({track, &found});
    } else {
      for (const ObjectId id : gone_) pairs.push_back({tracks.find(id), track});
    }
    std::erase_if(pairs, [&](Pair pair) { return !may_be_one(*pair.gone, *pair.found); });
    if (pairs.size() != 1) continue;  // between two that fit, any choice is a guess
    if (!looks_likest(pairs[0].gone->landmark(), pairs[0].found->landmark(), tracks)) continue;
    gone_.erase(pairs[0].gone->landmark().id);
    return pairs[0];
  }
  return std::nullopt;
}

}  // namespace sigmaslam
