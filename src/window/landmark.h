#pragma once

#include <vector>

#include "data/landmark.h"
#include "solver/quadratic.h"
#include "window/keyframe.h"

namespace sigmaslam {

/// A landmark with its observations, and their linear model, which is kept: so its part in a cost
/// can be taken out again exactly, however long after it was put in.
class Landmark {
 public:
  /// The sums of the steps of the calibration's variables.
  using CalibrationMoved = Eigen::VectorXd;

  struct Observation {
    const Keyframe* keyframe = nullptr;
    Measurement measurement;
    bool closes_loop = false;

    double root_weight = 0;                   // the robust weight, which the three below include
    Vec2 error_at_zero = Vec2::Zero();        // when no variable has moved at all
    Mat<2, 13> by_view = Mat<2, 13>::Zero();  // ordered as Keyframe::View::chain
    Mat<2, 3> by_point = Mat<2, 3>::Zero();
  };

  Landmark(LandmarkId id, const RayPoint& point) : estimate_{id, point} {}

  /// Keyframes must come in order.
  void observe(const Keyframe& keyframe, const Sighting& sighting);

  /// Makes a new linear model at the current estimates. `noise_scale` multiplies the pixels' sigma.
  void linearise(const CalibrationMoved& calibration, double noise_scale);

  /// Adds `sign` times its cost with the point eliminated.
  void add_to(Quadratic& cost, const CalibrationMoved& calibration, double sign) const;

  /// Adds `weight` times the cost of its observations in these two keyframes alone, if both see it.
  void add_pair_to(Quadratic& cost, const CalibrationMoved& calibration, const Keyframe& one,
                   const Keyframe& other, double weight) const;

  /// Moves the point to the best place for the poses as they are now, by the linear model.
  void follow(const CalibrationMoved& calibration);

  /// True if the point has moved so far that the linear model no longer holds.
  [[nodiscard]] bool has_strayed() const;

  /// The squared error, in sigmas, that the linear model gives now.
  [[nodiscard]] double squared_error(const Observation& observation,
                                     const CalibrationMoved& calibration) const;

  // These leave the linear model fit for add_to(), but not for follow().
  void drop_outliers(const CalibrationMoved& calibration);
  void weaken_needless_guess(bool drop);
  void drop_observations_in(const Keyframe& keyframe);

  /// Gives back the room for more observations.
  void compact() { observations_.shrink_to_fit(); }

  [[nodiscard]] bool rests_on_guess() const;

  /// False once too little is left to place the point.
  [[nodiscard]] bool is_determined() const;
  [[nodiscard]] bool is_seen_by(const Keyframe& keyframe) const;

  [[nodiscard]] KeyframeId last_seen() const { return last_seen_; }
  [[nodiscard]] const MapPoint& estimate() const { return estimate_; }
  [[nodiscard]] const std::vector<Observation>& observations() const { return observations_; }

 private:
  [[nodiscard]] Mat3 information() const;

  MapPoint estimate_;
  std::vector<Observation> observations_;
  KeyframeId last_seen_ = 0;
  RayPoint linearised_at_;
  Vec6 carrier_moved_ = Vec6::Zero();  // of the first observer, when linearised
  bool has_parallax_ = false;
  Vec3 delta_ = Vec3::Zero();  // from linearised_at_ to the estimate
};

}  // namespace sigmaslam
