#pragma once

#include <algorithm>
#include <optional>

#include "data/map_object.h"
#include "objects/class_belief.h"
#include "objects/observation.h"
#include "objects/shape.h"

namespace sigmaslam {

/// The probability that an object is real and still there.
class Existence {
 public:
  void add(double log_odds);
  void absorb(const Existence& other) { add(std::max(0.0, other.log_odds_ - log_odds_)); }
  [[nodiscard]] double probability() const { return probability_; }

 private:
  double log_odds_ = -2;
  double probability_ = 0;
};

/// What every method keeps of an object besides its position (equation 2).
struct Landmark {
  ObjectId id = 0;
  Anchor anchor;
  ClassBelief classes;
  Shape shape;
  Existence existence;
  int observations = 0;
  Stamp last_stamp = 0;
  std::optional<Vec3> last_camera;
  Stamp last_look = 0;  // with or without a detection

  /// Takes in all of an observation but its position and surface.
  void count(const Observation& observation, const ObservationFrame& frame);

  /// The object was not detected. This counts only as far as `sight` should have shown it.
  void miss(const Sight& sight, Stamp stamp);

  void absorb(const Landmark& duplicate);

  /// Moves with the anchor, and gives that move (new world from old) if there is one.
  std::optional<Pose> follow_anchor(const KeyframePoses& poses);

  /// All but `confirmed`, the position and its covariance.
  [[nodiscard]] MapObject describe(const OrientedBox& box) const;
};

}  // namespace sigmaslam
