#include "window/selection.h"

#include <algorithm>

namespace sigmaslam {
namespace {

Vec3 direction_from(const Landmark& landmark, const Landmark::Observation& observation) {
  const Viewpoint& view = observation.keyframe->views[observation.measurement.camera].viewpoint;
  return landmark.estimate().point.seen_from(view.centre).normalized();
}

}  // namespace

bool is_redundant(const Keyframe& keyframe, const std::map<LandmarkId, Landmark>& landmarks) {
  constexpr double kNewDirection = 0.15;  // rad
  constexpr double kLargestNewShare = 0.4;
  int seen = 0;
  int adds_to = 0;
  for (const auto& [id, landmark] : landmarks) {
    const auto& observations = landmark.observations();
    const auto own = std::ranges::find(observations, &keyframe, &Landmark::Observation::keyframe);
    if (own == observations.end()) continue;
    if (observations.front().keyframe == observations.back().keyframe) continue;
    const Vec3 direction = direction_from(landmark, *own);
    const bool is_covered =
        own != observations.begin() &&
        std::any_of(observations.begin(), own, [&](const Landmark::Observation& earlier) {
          return (direction_from(landmark, earlier) - direction).norm() < kNewDirection;
        });
    ++seen;
    adds_to += is_covered ? 0 : 1;
  }
  return adds_to <= kLargestNewShare * seen;
}

KeyframeId stalest_keyframe(const std::list<Keyframe>& keyframes,
                            const std::map<LandmarkId, Landmark>& awake,
                            const std::map<LandmarkId, Landmark>& asleep) {
  constexpr int kFewestLandmarks = 15;
  struct Use {
    double last_seen_sum = 0;
    int landmarks = 0;
  };
  std::vector<Use> uses(keyframes.back().index + 1);
  for (const auto* landmarks : {&awake, &asleep}) {
    for (const auto& [id, landmark] : *landmarks) {
      const Keyframe* previous = nullptr;
      for (const Landmark::Observation& observation : landmark.observations()) {
        if (std::exchange(previous, observation.keyframe) == observation.keyframe) continue;
        Use& use = uses[observation.keyframe->index];
        use.last_seen_sum += static_cast<double>(landmark.last_seen());
        ++use.landmarks;
      }
    }
  }
  return std::ranges::min_element(keyframes, {},
                                  [&](const Keyframe& keyframe) {
                                    const Use& use = uses[keyframe.index];
                                    return std::pair(keyframe.recent,
                                                     use.landmarks < kFewestLandmarks
                                                         ? -1
                                                         : use.last_seen_sum / use.landmarks);
                                  })
      ->id;
}

const Keyframe* most_alike(const Keyframe& keyframe,
                           const std::map<LandmarkId, Landmark>& landmarks) {
  std::vector<int> shared(keyframe.index);
  const Keyframe* best = nullptr;
  for (const auto& [id, landmark] : landmarks) {
    if (!landmark.is_seen_by(keyframe)) continue;
    for (const Landmark::Observation& observation : landmark.observations()) {
      const Keyframe* other = observation.keyframe;

      if (other->id >= keyframe.id) break;
      ++shared[other->index];
      if (best == nullptr || shared[other->index] > shared[best->index]) best = other;
    }
  }
  return best;
}

const Keyframe& parent_of(const Keyframe& leaving, const std::list<Keyframe>& keyframes) {
  return *std::ranges::min_element(keyframes, {}, [&](const Keyframe& keyframe) {
    return std::tuple(&keyframe == &leaving, keyframe.recent,
                      std::abs(keyframe.time - leaving.time));
  });
}

}  // namespace sigmaslam
