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
  static constexpr double kReach =
      3;  // cells of the picture, within which landmarks are neighbours

  /// A landmark as one camera sees it.
  struct Spot {
    Vec2 pixel;
    double inverse_range = 0;
  };

  /// A landmark as one frame shows it.
  struct Residual {
    const MapPoint* landmark = nullptr;
    int camera = 0;
    Vec2 pixel = Vec2::Zero();
    Vec2 error = Vec2::Zero();
    bool is_outlier = false;
  };

  /// Notes the outliers that stray together with others within `reach` pixels.
  void note(Stamp stamp, std::span<const Residual> residuals, double reach);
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
