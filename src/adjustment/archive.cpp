#include "adjustment/archive.h"

#include <algorithm>

namespace sigmaslam {

void Archive::add(RetiredKeyframe retired) {
  if (retired.stand_in) constraints.push_back(*retired.stand_in);
  const KeyframeId id = retired.keyframe.id;
  mountings.insert_or_assign(retired.piece, std::move(retired.mounting));
  Entry& entry =
      keyframes[id] = {std::move(retired.keyframe), retired.piece, retired.world_from_stated_body};
  entry.keyframe.views = {};  // they point into the window
  if (retired.was_redundant) return;
  entry.sightings = std::move(retired.sightings);
  entry.sightings.shrink_to_fit();
  for (const MapPoint& landmark : retired.landmarks) landmarks[landmark.id] = {id, landmark.point};
}

void Archive::add(const LoopSighting& seen) {
  const auto entry = keyframes.find(seen.keyframe);
  if (entry == keyframes.end()) return;
  std::vector<Sighting>& sightings = entry->second.sightings;
  if (std::ranges::find(sightings, seen.sighting.landmark, &Sighting::landmark) ==
      sightings.end()) {
    sightings.push_back(seen.sighting);
  }
}

int Archive::joins() const {
  std::map<int, int> merged_into;
  const auto root = [&](int piece) {
    while (merged_into.contains(piece)) piece = merged_into[piece];
    return piece;
  };
  for (const auto& [id, entry] : keyframes) {
    for (const Sighting& sighting : entry.sightings) {
      const auto landmark = landmarks.find(sighting.landmark);
      if (landmark == landmarks.end()) continue;
      const int own = root(entry.piece);
      const int other = root(keyframes.at(landmark->second.keyframe).piece);
      if (own != other) merged_into[own] = other;
    }
  }
  return static_cast<int>(merged_into.size());
}

}  // namespace sigmaslam
