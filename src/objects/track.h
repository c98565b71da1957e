#pragma once

#include <optional>
#include <vector>

#include "objects/landmark.h"
#include "objects/position_filter.h"
#include "objects/view_bias.h"

namespace sigmaslam {

/// What has been learned of the detector, from all objects together.
struct SensorModel {
  NoiseModel noise;
  ViewBias::Belief view;
  double outlier_rate = 0;
  int classes = 0;  // how many labels it gives
};

/// The position that an observation speaks for.
Fix fix_of(const Observation& observation, const ObservationFrame& frame);

/// One object of the bpda method.
class Track {
 public:
  /// How well the object explains an observation, as densities in 1 / m^3 times the ratios for
  /// class and size.
  struct Likelihood {
    double inlier = 0;
    double outlier = 0;
  };

  Track(ObjectId id, const Observation& first, const Fix& fix, const ObservationFrame& frame,
        const SensorModel& sensor);

  [[nodiscard]] Likelihood explain(const Observation& observation, const Fix& fix,
                                   const SensorModel& sensor) const;

  /// Takes in an observation of this object, which is an inlier with probability `weight`. An
  /// outlier does not move it. Gives true if the position starts afresh.
  bool observe(const Observation& observation, const Fix& fix, const ObservationFrame& frame,
               const SensorModel& sensor, double weight);

  /// The frame holds no observation of this object.
  void miss(const ObservationFrame& frame);

  /// Confirms the object, or takes that back, as the evidence stands.
  void review(int min_observations);

  /// Two objects that are detected at once are one only if their surfaces or places all but
  /// coincide. In these two, `other` is the older.
  void seen_with(ObjectId other);
  [[nodiscard]] bool is_duplicate_of(const Track& other, const SensorModel& sensor) const;
  void absorb(const Track& other);

  /// Gives true if it moved.
  bool follow_anchor(const KeyframePoses& poses);

  [[nodiscard]] MapObject describe(const SensorModel& sensor) const;

  /// Near enough to the centre to find the object by.
  [[nodiscard]] Vec3 place() const;

  [[nodiscard]] const Landmark& landmark() const { return landmark_; }
  [[nodiscard]] const PositionFilter& filter() const { return filter_; }
  [[nodiscard]] bool was_ever_confirmed() const { return ever_confirmed_; }

 private:
  bool update_filter(const Fix& fix, const SensorModel& sensor, double weight);
  void start_afresh(const Observation& observation, const ObservationFrame& frame);

  Landmark landmark_;
  PositionFilter filter_;
  std::optional<PositionFilter> rival_;  // of the latest outliers, while they agree
  Mat3 pose_covariance_;                 // of the anchor's view
  Mat3 last_pose_covariance_;
  std::vector<ObjectId> companions_;
  Stamp still_since_;
  int still_observations_ = 1;
  int displacements_ = 0;  // frames in a row that showed it away from its shape
  bool has_moved_ = false;
  bool confirmed_ = false;
  bool ever_confirmed_ = false;
};

}  // namespace sigmaslam
