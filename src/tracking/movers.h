#pragma once

#include <map>
#include <span>
#include <vector>

#include "base/time.h"
#include "data/landmark.h"
#include "geometry/viewpoint.h"

namespace sigmaslam {

/// Remembers where landmarks were lately found out of place. A thing that has moved will move
/// again, and while it pauses, or starts off slowly, nothing else tells it from the scene.
class Movers {
 public:
  /// A landmark as one camera sees it.
  struct Spot {
    Vec2 pixel;
    double inverse_range = 0;
  };

  void note(Stamp stamp, const MapPoint& landmark) {
    sightings_[landmark.id] = {stamp, landmark.point};
  }
  void forget_old(Stamp now);

  /// For each of `spots`, whether more has moved within `reach` pixels of it, and at about its
  /// range, than is being tracked there.
  [[nodiscard]] std::vector<bool> judge(const Viewpoint& view, std::span<const Spot> spots,
                                        double reach) const;

 private:
  struct Seen {
    Stamp stamp = 0;
    RayPoint point;
  };
  std::map<LandmarkId, Seen> sightings_;
};

}  // namespace sigmaslam
