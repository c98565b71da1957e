#pragma once

#include <list>
#include <map>

#include "window/landmark.h"

namespace sigmaslam {

/// True if the map's keyframes already see nearly all that `keyframe` sees, from much the same
/// direction, so that its observations can go.
bool is_redundant(const Keyframe& keyframe, const std::map<LandmarkId, Landmark>& landmarks);

/// The map keyframe whose landmarks have gone unseen for longest.
KeyframeId stalest_keyframe(const std::list<Keyframe>& keyframes,
                            const std::map<LandmarkId, Landmark>& awake,
                            const std::map<LandmarkId, Landmark>& asleep);

/// The keyframe that `leaving` should hang on: the nearest in time, and in the map if any is.
const Keyframe& parent_of(const Keyframe& leaving, const std::list<Keyframe>& keyframes);

/// The older keyframe that shares the most landmarks with this one, or null.
const Keyframe* most_alike(const Keyframe& keyframe,
                           const std::map<LandmarkId, Landmark>& landmarks);

}  // namespace sigmaslam
