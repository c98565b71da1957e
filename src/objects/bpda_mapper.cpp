#include "objects/bpda_mapper.h"

#include <algorithm>

#include "objects/back_end.h"
#include "objects/sight.h"

namespace sigmaslam {
namespace {

constexpr double kMinListedProbability = 1e-3;

constexpr double kPriorOutlierRate = 0.08;
constexpr double kPriorMatches = 20;
constexpr double kMaxMatches = 1000;
constexpr double kMinOutlierRate = 0.02;
// Past this rate it is the noise model that is wrong, and it must learn from the outliers too.
constexpr double kMaxOutlierRate = 0.45;
constexpr int kMinClasses = 3;

constexpr Stamp kTentativeLifetime = 20 * kSecond;

}  // namespace

BpdaMapper::BpdaMapper(const ObjectOptions& options)
    : options_(options),
      matcher_(options),
      outlier_rate_(kPriorOutlierRate),
      matches_(kPriorMatches) {
  learn();
}

std::vector<Association> BpdaMapper::update(const ObservationFrame& frame) {
  // Not at the end, so that the ids that we give are still there after it.
  merge_duplicates();
  reidentify();

  for (const Observation& observation : frame.observations) labels_.insert(observation.class_name);
  const std::vector<ObjectMatch> matches = matcher_.match(frame, tracks_, sensor_);
  // One frame speaks for each keyframe: the next ones would repeat its errors.
  if (options_.couple &&
      std::exchange(constrained_, frame.anchor.keyframe) != frame.anchor.keyframe) {
    std::ranges::copy(constrain_keyframes(matches, frame), std::back_inserter(constraints_));
  }

  std::vector<Association> associations;
  associations.reserve(matches.size());
  for (const ObjectMatch& match : matches) associations.push_back(apply(match, frame));
  for (const ObjectMatch& match : matches) note_neighbours(match, frame.stamp);
  count_misses(frame);
  learn();
  return associations;
}

Association BpdaMapper::apply(const ObjectMatch& match, const ObservationFrame& frame) {
  Association association{.is_new = match.is_new};
  for (const ObjectMatch::Candidate& candidate : match.candidates) {
    if (candidate.probability < kMinListedProbability) continue;
    association.candidates.push_back({candidate.id(), candidate.probability});
  }
  if (match.chosen != nullptr) {
    association.id = match.chosen->id();
    observe(match, frame, association);
  } else if (match.is_new) {
    association.id = found(match, frame);
  }
  return association;
}

ObjectId BpdaMapper::found(const ObjectMatch& match, const ObservationFrame& frame) {
  const ObjectId id = next_id_++;
  Track& track = tracks_.add({id, *match.observation, match.fix, frame, sensor_});
  matcher_.appearance().learn(match.look, match.observation->class_name, 1, track.looks());
  tentative_.insert(id);
  for (const ObjectMatch::Candidate& candidate : match.candidates) {
    track.seen_with(candidate.id());
    suspects_.emplace_back(candidate.id(), id);
  }
  review(track);
  return id;
}

void BpdaMapper::observe(const ObjectMatch& match, const ObservationFrame& frame,
                         const Association& association) {
  const ObjectMatch::Candidate& chosen = *match.chosen;
  Track& track = *chosen.track;
  const double weight = chosen.inlier_share() * chosen.probability / match.known();
  const bool is_inlier = weight > 0.5;
  if (is_inlier) view_bias_.add(track.filter().innovation(match.fix, sensor_.noise), weight);
  matches_ = std::min(matches_ + 1, kMaxMatches);
  outlier_rate_ += (1 - chosen.inlier_share() - outlier_rate_) / matches_;

  tracks_.change(track, [&] {
    if (track.observe(*match.observation, match.fix, frame, sensor_, weight, association)) {
      noise_.forget(chosen.id());
    }
  });
  matcher_.appearance().learn(match.look, match.observation->class_name, chosen.probability,
                              track.looks());
  review(track);
  if (is_inlier || outlier_rate_ > kMaxOutlierRate) noise_.add(chosen.id(), match.fix);
}

/// Objects that could explain one observation are either neighbours or duplicates.
void BpdaMapper::note_neighbours(const ObjectMatch& match, Stamp stamp) {
  if (match.chosen == nullptr) return;
  const ObjectId id = match.chosen->id();
  for (const ObjectMatch::Candidate& other : match.candidates) {
    const ObjectLandmark& landmark = other.track->landmark();
    if (landmark.id == id) continue;
    if (landmark.last_stamp == stamp) {
      (landmark.id > id ? other.track : match.chosen->track)->seen_with(std::min(id, landmark.id));
    }
    suspects_.emplace_back(std::minmax(id, landmark.id));
  }
}

void BpdaMapper::review(Track& track) {
  const bool was_confirmed = track.is_confirmed();
  track.review(options_.min_observations);
  if (track.was_ever_confirmed()) tentative_.erase(track.landmark().id);
  if (options_.reidentify) reidentification_.note(track, was_confirmed);
}

void BpdaMapper::count_misses(const ObservationFrame& frame) {
  const auto miss = [&](Track* track) {
    if (track->landmark().last_stamp == frame.stamp) return;
    track->miss(frame);
    // A miss confirms nothing, and the tentative ones are being walked through.
    if (track->was_ever_confirmed()) review(*track);
  };
  if (frame.sight != nullptr) {
    tracks_.for_each_within(*frame.camera, frame.sight->max_depth(), miss);
  }

  for (auto id = tentative_.begin(); id != tentative_.end();) {
    Track& track = *tracks_.find(*id++);
    // With no word of what was in view, only what has yet to prove itself is marked down.
    if (frame.sight == nullptr) miss(&track);
    if (track.landmark().existence.probability() < Matcher::kLeastExistence ||
        frame.stamp - track.landmark().last_stamp > kTentativeLifetime) {
      remove(track);
    }
  }
}

void BpdaMapper::merge_duplicates() {
  for (const auto& [older_id, newer_id] : suspects_) {
    Track* older = tracks_.find(older_id);
    Track* newer = tracks_.find(newer_id);
    if (older == nullptr || newer == nullptr || !newer->is_duplicate_of(*older, sensor_)) continue;
    tracks_.change(*older, [&] { older->absorb(*newer); });
    review(*older);
    remove(*newer);
  }
  suspects_.clear();
}

void BpdaMapper::reidentify() {
  while (const auto pair = reidentification_.next(tracks_)) succeed(*pair->gone, *pair->found);
}

void BpdaMapper::succeed(Track& gone, Track& found) {
  Track heir = remove(found);
  heir.succeed(remove(gone));
  tracks_.add(std::move(heir));
}

Track BpdaMapper::remove(Track& track) {
  noise_.forget(track.landmark().id);
  tentative_.erase(track.landmark().id);
  return tracks_.take(track);
}

void BpdaMapper::learn() {
  sensor_.noise = noise_.model();
  sensor_.view = view_bias_.belief(sensor_.noise.scale);
  sensor_.outlier_rate = std::clamp(outlier_rate_, kMinOutlierRate, kMaxOutlierRate);
  sensor_.classes = std::max(kMinClasses, static_cast<int>(labels_.size()));
}

void BpdaMapper::move_anchors(const KeyframePoses& poses) {
  if (poses.empty()) return;
  std::vector<const Track*> moved;
  for (auto& [id, track] : tracks_) {
    tracks_.change(track, [&] {
      if (track.follow_anchor(poses)) moved.push_back(&track);
    });
  }
  if (options_.refine) std::ranges::copy(refine_objects(tracks_), std::back_inserter(moved));
  for (const Track* track : moved) suspect_neighbours(*track);
  if (options_.refine) undo_drift();
  merge_duplicates();
}

void BpdaMapper::suspect_neighbours(const Track& track) {
  const ObjectId id = track.landmark().id;
  noise_.forget(id);
  tracks_.for_each_within(track.place(), Matcher::kBaseReach, [&](const Track* other) {
    if (other != &track) suspects_.emplace_back(std::minmax(id, other->landmark().id));
  });
}

/// Under drift an id may have gone over to the neighbour. So each track that seemed to move parts
/// into what it was and what it became, and the latter merges with whatever now lies in its place.
void BpdaMapper::undo_drift() {
  std::vector<Track> formers;
  for (auto& [id, track] : tracks_) {
    if (std::optional<Track> former = track.take_former()) formers.push_back(*std::move(former));
  }
  std::vector<std::pair<ObjectId, ObjectId>> parted;
  for (Track& former : formers) {
    const auto [old_id, new_id] = parted.emplace_back(former.landmark().id, next_id_++);
    Track later = remove(*tracks_.find(old_id));
    later.rename(new_id, sensor_.run);
    suspect_neighbours(tracks_.add(std::move(former)));
    suspect_neighbours(tracks_.add(std::move(later)));
  }
  merge_duplicates();
  for (const auto& [old_id, new_id] : parted) {
    Track* former = tracks_.find(old_id);
    Track* later = tracks_.find(new_id);
    // With nothing in its new place, and nothing seen in its old one, it did move.
    if (former != nullptr && later != nullptr &&
        former->landmark().last_stamp <= later->still_since()) {
      succeed(*former, *later);
    }
  }
}

std::vector<MapObject> BpdaMapper::objects() const {
  std::vector<MapObject> objects;
  for (const auto& [id, track] : tracks_) objects.push_back(track.describe(sensor_));
  return objects;
}

StoredObjects BpdaMapper::store() const {
  StoredObjects stored{.next_id = next_id_};
  for (const auto& [id, track] : tracks_) {
    if (track.was_ever_confirmed()) stored.objects.push_back(track.store(sensor_));
  }
  return stored;
}

void BpdaMapper::load(StoredObjects stored, RunId run) {
  for (const auto& [id, track] : tracks_) noise_.forget(id);
  tracks_.clear();
  tentative_.clear();
  suspects_.clear();
  reidentification_ = {};
  next_id_ = stored.next_id;
  sensor_.run = run;
  for (StoredObject& object : stored.objects) {
    const ObjectLandmark& landmark = object.landmark;
    matcher_.appearance().recall(landmark.classes.likeliest(), landmark.looks);
    const Track& track = tracks_.add(Track(std::move(object)));
    if (options_.reidentify) reidentification_.note(track, track.is_confirmed());
  }
}

}  // namespace sigmaslam
