#include "adjustment/archive.h"

namespace sigmaslam {

void Archive::add(RetiredKeyframe retired) {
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

}  // namespace sigmaslam
