#pragma once

#include <algorithm>
#include <optional>

#include "data/map_object.h"
#include "objects/class_belief.h"
#include "objects/look_mixture.h"
#include "objects/observation.h"
#include "objects/provenance.h"
#include "objects/shape.h"

namespace sigmaslam {

/// The stamp of all that comes from a stored map, whose clock says nothing about this run's.
constexpr Stamp kLongAgo = -(Stamp{1} << 61);

/// The probability that an object is real and still there.
class Existence {
 public:
  static constexpr double kLimit = 8;  // of the log-odds

  Existence() : Existence(-2) {}
  explicit Existence(double log_odds) { add(log_odds); }

  void add(double log_odds);
  void absorb(const Existence& other) { add(std::max(0.0, other.log_odds_ - log_odds_)); }
  [[nodiscard]] double probability() const { return probability_; }
  [[nodiscard]] double log_odds() const { return log_odds_; }

 private:
  double log_odds_ = 0;
  double probability_ = 0;
};

/// What every method keeps of an object besides its position (equation 2).
struct ObjectLandmark {
  ObjectId id = 0;
  Anchor anchor;
  ClassBelief classes;
  Shape shape;
  Existence existence;
  int observations = 0;
  Stamp last_stamp = kLongAgo;
  std::optional<Vec3> last_camera;
  Stamp last_look = kLongAgo;  // with or without a detection
  LookMixture looks;
  Thumbnail thumbnail;
  ObjectProvenance provenance;
  Mat3 pose_covariance = Mat3::Zero();  // of its first view, along the anchor's axes

  /// A new object of `run`, which has yet to count() its first observation.
  static ObjectLandmark found(ObjectId id, RunId run, const Observation& first,
                              const Anchor& anchor);

  /// Hangs the object, as a new one, on the frame's keyframe.
  void hang_on(const Anchor& keyframe, const Observation& observation);

  /// Takes in all of an observation but its position, surface and look.
  void count(const Observation& observation, const ObservationFrame& frame);

  /// The object was not detected. This counts only as far as `sight` should have shown it. Gives
  /// the share of the object that could not be seen.
  double miss(const Sight& sight, Stamp stamp);

  /// Leaves out the detections of runs that this one already holds.
  void absorb(const ObjectLandmark& duplicate);

  /// Turns a covariance from the world's axes to the anchor's, and back.
  [[nodiscard]] Mat3 to_anchor(const Mat3& covariance) const;
  [[nodiscard]] Mat3 to_world(const Mat3& covariance) const;

  /// Moves with the anchor, and gives that move (new world from old) if there is one.
  std::optional<Pose> follow_anchor(const KeyframePoses& poses);

  /// All but `confirmed`, the position and its covariance.
  [[nodiscard]] MapObject describe(const OrientedBox& box) const;

  /// From the shape and the evidence, which must not be empty; all but `confirmed`.
  [[nodiscard]] MapObject describe(const ObjectProvenance& evidence) const;
};

}  // namespace sigmaslam
