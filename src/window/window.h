#pragma once

#include <list>
#include <map>
#include <span>
#include <vector>

#include "data/constraint.h"
#include "data/keyframe_record.h"
#include "solver/quadratic.h"
#include "window/keyframe.h"
#include "window/landmark.h"

namespace sigmaslam {

struct WindowOptions {
  int recent_keyframes = 0;
  int map_keyframes = 0;
  bool refine_calibration = false;
  int piece = 0;  // to label its keyframes with
};

/// A keyframe as it stops being recent, with the landmarks that it sees.
struct RetiredKeyframe {
  Keyframe keyframe;
  Mounting mounting;
  Pose world_from_stated_body;
  int piece = 0;
  bool was_redundant = false;
  std::vector<Sighting> sightings;
  std::vector<MapPoint> landmarks;
  std::optional<Constraint> stand_in;  // for the sightings of a redundant keyframe, with an IMU
};

/// What has left the window's recent part, and what has left it altogether.
struct Departures {
  std::vector<RetiredKeyframe> retired;
  std::vector<KeyframeLink> links;
};

/// The smoother over the recent keyframes, with velocity and biases, and over the poses of the
/// older ones that hold the local map (equation 5).
///
/// A landmark that no recent keyframe sees is asleep: it is marginalised into the prior. When it is
/// seen again its part is taken back out and its old observations count in full, so nothing is
/// counted twice, and a revisit corrects all the poses in between.
class Window {
 public:
  /// It refines the calibration from `mounting` on.
  Window(const Rig& rig, Mounting mounting, const WindowOptions& options);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  void add_keyframe(Keyframe keyframe);
  void add_landmark(LandmarkId id, const RayPoint& point);

  /// In the newest keyframe.
  void observe(const Sighting& sighting);

  /// Between two keyframes of the window. It counts from the next optimise() on.
  void add(const Constraint& constraint);

  /// Replaces the IMU term into each recent keyframe but the oldest by `integrate(from, to)`.
  template <class Integrate>
  void integrate_again(Integrate integrate) {
    for (auto from = oldest_recent(), to = std::next(from); to != keyframes_.end(); from = to++) {
      to->motion = integrate(*from, *to);
    }
  }

  /// Gauss-Newton, then outliers go. False if the problem has become singular, or its answer
  /// needs biases that no IMU has. The estimates are then as before, and only close() is left to
  /// do.
  [[nodiscard]] bool optimise(int max_iterations);

  /// Marginalises what lies beyond the options' limits. While the estimate is still settling it
  /// keeps more, since a term that is marginalised cannot be linearised again.
  void slide(bool is_settled, Departures& departures);

  /// Lets every keyframe but the newest depart. The window is of no use after this.
  void close(Departures& departures);

  /// The recent keyframes, as they would retire now.
  [[nodiscard]] std::vector<RetiredKeyframe> recent() const;

  /// True while most of the newest keyframe's landmarks have no range but a guess.
  [[nodiscard]] bool rests_on_guesses() const;

  [[nodiscard]] const std::list<Keyframe>& keyframes() const { return keyframes_; }
  [[nodiscard]] const Keyframe& newest() const { return keyframes_.back(); }
  [[nodiscard]] Stamp oldest_recent_time() const {
    return std::prev(keyframes_.end(), recent_count_)->time;
  }
  [[nodiscard]] const Mounting& mounting() const { return mounting_; }

  /// Of the newest state, relative to the gauge. Without an IMU only the pose's part is filled.
  [[nodiscard]] const Mat15& covariance() const { return covariance_; }

  /// The same of its stated body, which the calibration's uncertainty is part of.
  [[nodiscard]] const Mat6& body_covariance() const { return body_covariance_; }

  /// Of the first camera's pose on the IMU.
  [[nodiscard]] const Mat6& mounting_covariance() const { return mounting_covariance_; }

  /// The pixels' sigma over what the tracker states, learned from the errors.
  [[nodiscard]] double noise_scale() const { return noise_scale_; }

  /// In order of id.
  [[nodiscard]] std::vector<MapPoint> map_points() const;

 private:
  using Landmarks = std::map<LandmarkId, Landmark>;
  using KeyframeIterator = std::list<Keyframe>::iterator;

  [[nodiscard]] int state_size() const { return inertial_ ? 15 : 6; }
  KeyframeIterator oldest_recent() { return std::prev(keyframes_.end(), recent_count_); }

  [[nodiscard]] bool iterate(int max_iterations);
  void linearise(Quadratic& cost);
  void apply(const Eigen::VectorXd& step);
  void read_covariance();
  void learn_noise_scale();
  void wake(Landmarks::iterator landmark);
  void retire_oldest_recent(Departures& departures);
  std::optional<Constraint> keep_motion_of(const Keyframe& redundant);
  void put_unseen_to_sleep();
  KeyframeLink remove(KeyframeIterator keyframe);
  [[nodiscard]] RetiredKeyframe retired(const Keyframe& keyframe) const;
  [[nodiscard]] KeyframeLink link(const Keyframe& keyframe) const;
  void marginalise(int first, int count);

  WindowOptions options_;
  bool inertial_;
  bool sees_scale_;  // else only the IMU gives it
  Mounting mounting_;
  Mounting first_mounting_;  // the prior's mean
  Landmark::CalibrationMoved calibration_moved_;
  std::list<Keyframe> keyframes_;  // oldest first
  int recent_count_ = 0;
  Landmarks awake_;
  Landmarks asleep_;
  Quadratic prior_;
  Quadratic cost_;  // these two are scratch
  Quadratic half_cost_;
  Eigen::MatrixXd factor_;  // the Cholesky factor of the last step
  Mat15 covariance_ = Mat15::Zero();
  Mat6 body_covariance_ = Mat6::Zero();
  Mat6 mounting_covariance_ = Mat6::Zero();
  double noise_scale_ = 1;
};

}  // namespace sigmaslam
