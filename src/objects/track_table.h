#pragma once

#include <map>

#include "objects/point_index.h"
#include "objects/track.h"

namespace sigmaslam {

/// The tracks, by id and by place. A track stays at its address until it is taken out.
class TrackTable {
 public:
  TrackTable() = default;
  TrackTable(const TrackTable&) = delete;
  TrackTable& operator=(const TrackTable&) = delete;

  Track& add(Track track) {
    const ObjectId id = track.landmark().id;
    Track& added = tracks_.emplace(id, std::move(track)).first->second;
    index_.insert(&added, added.place());
    return added;
  }

  Track take(Track& track) {
    index_.erase(&track, track.place());
    return std::move(tracks_.extract(track.landmark().id).mapped());
  }

  void clear() {
    index_ = {};
    tracks_.clear();
  }

  /// Whatever may move a track must be done through this.
  template <class Change>
  void change(Track& track, Change apply) {
    const Vec3 before = track.place();
    apply();
    if (track.place() != before) index_.move(&track, before, track.place());
  }

  [[nodiscard]] Track* find(ObjectId id) {
    const auto found = tracks_.find(id);
    return found == tracks_.end() ? nullptr : &found->second;
  }

  /// `visit` takes a pointer, and must not add, take or move a track.
  template <class Visit>
  void for_each_within(const Vec3& centre, double radius, Visit visit) {
    index_.for_each_within(centre, radius, visit);
  }

  /// Pairs of an id and its track, in order of ids.
  auto begin() { return tracks_.begin(); }
  auto end() { return tracks_.end(); }
  [[nodiscard]] auto begin() const { return tracks_.begin(); }
  [[nodiscard]] auto end() const { return tracks_.end(); }

 private:
  std::map<ObjectId, Track> tracks_;
  PointIndex<Track*> index_;
};

}  // namespace sigmaslam
