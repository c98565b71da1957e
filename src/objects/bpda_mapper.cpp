#include "objects/bpda_mapper.h"

#include <ankerl/unordered_dense.h>

#include <algorithm>

#include "objects/joint_association.h"
#include "objects/sight.h"

namespace sigmaslam {
namespace {

// The Chinese-restaurant prior: an object draws an observation in proportion to its count, and
// "new or clutter" in proportion to the concentration, spread over a room.
constexpr int kMaxCount = 20;
constexpr double kConcentration = 0.5;
constexpr double kRoomVolume = 40;        // m^3
constexpr double kLeastExistence = 0.05;  // lets a dormant object come back

constexpr double kMinOdds = 1e-3;
constexpr std::size_t kMaxCandidates = 5;
constexpr double kMinChosenProbability = 0.3;
constexpr double kMinListedProbability = 1e-3;
constexpr double kBaseReach = 0.9;  // m
constexpr double kMaxReach = 20;    // m

constexpr double kPriorOutlierRate = 0.08;
constexpr double kPriorMatches = 20;
constexpr double kMaxMatches = 1000;
constexpr double kMinOutlierRate = 0.02;
// Past this rate it is the noise model that is wrong, and it must learn from the outliers too.
constexpr double kMaxOutlierRate = 0.45;
constexpr int kMinClasses = 3;

constexpr Stamp kTentativeLifetime = 20 * kSecond;

/// No object beyond this distance could pass the gate.
double reach_of(const Observation& observation, const Fix& fix, const SensorModel& sensor) {
  const double variance =
      sensor.noise.scale * fix.covariance.trace() + observation.pose_covariance.trace();
  const double radius = observation.surface ? observation.surface->radius : 0;
  return std::min(kBaseReach + 2 * radius + 4 * std::sqrt(variance), kMaxReach);
}

double prior_odds(const Landmark& landmark) {
  return std::max(landmark.existence.probability(), kLeastExistence) *
         std::min(landmark.observations, kMaxCount) * kRoomVolume / kConcentration;
}

}  // namespace

BpdaMapper::BpdaMapper(const ObjectOptions& options)
    : min_observations_(options.min_observations),
      outlier_rate_(kPriorOutlierRate),
      matches_(kPriorMatches) {
  learn();
}

std::vector<Association> BpdaMapper::update(const ObservationFrame& frame) {
  merge_duplicates();  // not at the end, so that the ids that we give are still there after it

  std::vector<Item> items;
  items.reserve(frame.observations.size());
  for (const Observation& observation : frame.observations) {
    labels_.insert(observation.class_name);
    items.push_back(gate(observation, frame));
  }
  weigh(items);
  choose(items);

  std::vector<Association> associations;
  associations.reserve(items.size());
  for (const Item& item : items) associations.push_back(apply(item, frame));
  for (const Item& item : items) note_neighbours(item, frame.stamp);
  count_misses(frame);
  learn();
  return associations;
}

BpdaMapper::Item BpdaMapper::gate(const Observation& observation,
                                  const ObservationFrame& frame) const {
  Item item{&observation, fix_of(observation, frame)};
  const double reach = reach_of(observation, item.fix, sensor_);
  index_.for_each_within(item.fix.position, reach, [&](Track* track) {
    const auto [inlier, outlier] = track->explain(observation, item.fix, sensor_);
    const double odds = prior_odds(track->landmark()) * (inlier + outlier);
    if (!(odds > kMinOdds)) return;
    const auto place =
        std::ranges::upper_bound(item.candidates, odds, std::greater(), &Candidate::odds);
    item.candidates.insert(place, {track, odds, inlier / (inlier + outlier)});
    if (item.candidates.size() > kMaxCandidates) item.candidates.pop_back();
  });
  return item;
}

void BpdaMapper::weigh(std::vector<Item>& items) {
  ankerl::unordered_dense::map<ObjectId, int> numbers;
  std::vector<Pairing> pairings;
  for (int i = 0; i < std::ssize(items); ++i) {
    for (const Candidate& candidate : items[i].candidates) {
      const auto entry = numbers.try_emplace(candidate.track->landmark().id, numbers.size()).first;
      pairings.push_back({i, entry->second, candidate.odds});
    }
  }
  weigh_jointly(pairings);
  auto pairing = pairings.begin();
  for (Item& item : items) {
    for (Candidate& candidate : item.candidates) candidate.probability = pairing++->probability;
    std::ranges::sort(item.candidates, std::greater(), &Candidate::probability);
  }
}

/// One to one, the surest pairs first.
void BpdaMapper::choose(std::vector<Item>& items) {
  std::vector<std::pair<Item*, const Candidate*>> pairs;
  for (Item& item : items) {
    for (const Candidate& candidate : item.candidates) {
      if (candidate.probability > kMinChosenProbability) pairs.emplace_back(&item, &candidate);
    }
  }
  std::ranges::stable_sort(pairs, std::greater(),
                           [](const auto& pair) { return pair.second->probability; });
  ankerl::unordered_dense::set<ObjectId> taken;
  for (const auto& [item, candidate] : pairs) {
    if (item->chosen == nullptr && taken.insert(candidate->track->landmark().id).second) {
      item->chosen = candidate;
    }
  }
}

Association BpdaMapper::apply(const Item& item, const ObservationFrame& frame) {
  Association association;
  double known = 0;  // the probability that it is of some object in the map
  for (const Candidate& candidate : item.candidates) {
    known += candidate.probability;
    if (candidate.probability < kMinListedProbability) continue;
    association.candidates.push_back({candidate.track->landmark().id, candidate.probability});
  }

  if (item.chosen != nullptr) {
    association.id = item.chosen->track->landmark().id;
    observe(item, frame, item.chosen->inlier_share * item.chosen->probability / known);
  } else if (1 - known > kMinChosenProbability) {
    const ObjectId id = next_id_++;
    Track& track =
        tracks_.try_emplace(id, id, *item.observation, item.fix, frame, sensor_).first->second;
    index_.insert(&track, track.place());
    tentative_.insert(id);
    for (const Candidate& candidate : item.candidates) {
      track.seen_with(candidate.track->landmark().id);
      suspects_.emplace_back(candidate.track->landmark().id, id);
    }
    review(track);
    association.id = id;
    association.is_new = true;
  }
  return association;
}

void BpdaMapper::observe(const Item& item, const ObservationFrame& frame, double weight) {
  Track& track = *item.chosen->track;
  const bool is_inlier = weight > 0.5;
  if (is_inlier) view_bias_.add(track.filter().innovation(item.fix, sensor_.noise), weight);
  matches_ = std::min(matches_ + 1, kMaxMatches);
  outlier_rate_ += (1 - item.chosen->inlier_share - outlier_rate_) / matches_;

  const Vec3 before = track.place();
  const bool restarted = track.observe(*item.observation, item.fix, frame, sensor_, weight);
  index_.move(&track, before, track.place());
  review(track);

  if (restarted) noise_.forget(track.landmark().id);
  if (is_inlier || outlier_rate_ > kMaxOutlierRate) noise_.add(track.landmark().id, item.fix);
}

/// Objects that could explain one observation are either neighbours or duplicates.
void BpdaMapper::note_neighbours(const Item& item, Stamp stamp) {
  if (item.chosen == nullptr) return;
  const ObjectId id = item.chosen->track->landmark().id;
  for (const Candidate& other : item.candidates) {
    const Landmark& landmark = other.track->landmark();
    if (landmark.id == id) continue;
    if (landmark.last_stamp == stamp) {
      (landmark.id > id ? other.track : item.chosen->track)->seen_with(std::min(id, landmark.id));
    }
    suspects_.emplace_back(std::minmax(id, landmark.id));
  }
}

void BpdaMapper::review(Track& track) {
  track.review(min_observations_);
  if (track.was_ever_confirmed()) tentative_.erase(track.landmark().id);
}

void BpdaMapper::count_misses(const ObservationFrame& frame) {
  const auto miss = [&](Track* track) {
    if (track->landmark().last_stamp == frame.stamp) return;
    track->miss(frame);
    track->review(min_observations_);
  };
  if (frame.sight != nullptr) index_.for_each_within(*frame.camera, frame.sight->max_depth(), miss);

  for (auto id = tentative_.begin(); id != tentative_.end();) {
    Track& track = tracks_.at(*id++);
    // With no word of what was in view, only what has yet to prove itself is marked down.
    if (frame.sight == nullptr) miss(&track);
    if (track.landmark().existence.probability() < kLeastExistence ||
        frame.stamp - track.landmark().last_stamp > kTentativeLifetime) {
      remove(track);
    }
  }
}

void BpdaMapper::merge_duplicates() {
  for (const auto& [older_id, newer_id] : suspects_) {
    const auto older = tracks_.find(older_id);
    const auto newer = tracks_.find(newer_id);
    if (older == tracks_.end() || newer == tracks_.end()) continue;
    Track& kept = older->second;
    if (!newer->second.is_duplicate_of(kept, sensor_)) continue;
    const Vec3 before = kept.place();
    kept.absorb(newer->second);
    index_.move(&kept, before, kept.place());
    review(kept);
    remove(newer->second);
  }
  suspects_.clear();
}

void BpdaMapper::remove(Track& track) {
  const ObjectId id = track.landmark().id;
  index_.erase(&track, track.place());
  noise_.forget(id);
  tentative_.erase(id);
  tracks_.erase(id);
}

void BpdaMapper::learn() {
  sensor_.noise = noise_.model();
  sensor_.view = view_bias_.belief(sensor_.noise.scale);
  sensor_.outlier_rate = std::clamp(outlier_rate_, kMinOutlierRate, kMaxOutlierRate);
  sensor_.classes = std::max(kMinClasses, static_cast<int>(labels_.size()));
}

void BpdaMapper::move_anchors(const KeyframePoses& poses) {
  std::vector<const Track*> moved;
  for (auto& [id, track] : tracks_) {
    const Vec3 before = track.place();
    if (!track.follow_anchor(poses)) continue;
    index_.move(&track, before, track.place());
    noise_.forget(id);
    moved.push_back(&track);
  }
  for (const Track* track : moved) {
    const ObjectId id = track->landmark().id;
    index_.for_each_within(track->place(), kBaseReach, [&](const Track* other) {
      if (other != track) suspects_.emplace_back(std::minmax(id, other->landmark().id));
    });
  }
  merge_duplicates();
}

std::vector<MapObject> BpdaMapper::objects() const {
  std::vector<MapObject> objects;
  objects.reserve(tracks_.size());
  for (const auto& [id, track] : tracks_) objects.push_back(track.describe(sensor_));
  return objects;
}

}  // namespace sigmaslam
