#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "objects/landmark.h"
#include "objects/position_filter.h"
#include "objects/stored_objects.h"
#include "objects/tracking_prior.h"
#include "objects/view_bias.h"

namespace sigmaslam {

/// What has been learned of the detector, from all objects together.
struct SensorModel {
  NoiseModel noise;
  ViewBias::Belief view;
  double outlier_rate = 0;
  int classes = 0;  // how many labels it gives
  RunId run = kUnnamedRun;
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
    double label_ratio = 0;
    Vec3 gap = Vec3::Zero();  // from where the object was expected to the observation
    double drift = 0;         // m, the sigma of what the poses have drifted since it was seen
  };

  Track(ObjectId id, const Observation& first, const Fix& fix, const ObservationFrame& frame,
        const SensorModel& sensor);

  explicit Track(StoredObject stored);

  [[nodiscard]] Likelihood explain(const Observation& observation, const Fix& fix,
                                   const SensorModel& sensor) const;

  /// The density of the surface's middle, if it may be a part of this object; else 0.
  [[nodiscard]] double explain(const Surface& surface) const;

  /// Takes in an observation of this object, which is an inlier with probability `weight`. An
  /// outlier does not move it. Gives true if the position starts afresh.
  bool observe(const Observation& observation, const Fix& fix, const ObservationFrame& frame,
               const SensorModel& sensor, double weight, const Association& association);

  /// The frame holds no observation of this object.
  void miss(const ObservationFrame& frame);

  /// Confirms the object, or takes that back, as the evidence stands.
  void review(int min_observations);

  /// Two objects that are detected at once are one only if their surfaces or places all but
  /// coincide. In these two, `other` is the older.
  void seen_with(ObjectId other);
  [[nodiscard]] bool is_duplicate_of(const Track& other, const SensorModel& sensor) const;
  void absorb(const Track& other);

  /// This is the object `gone`, carried to a new place: it takes that one's id and past.
  void succeed(const Track& gone);

  /// If drift could explain a move, the track keeps what it was before. This gives that up, once
  /// the keyframes of the two have moved against each other.
  std::optional<Track> take_former();
  void rename(ObjectId id, RunId run);

  /// Gives true if it moved.
  bool follow_anchor(const KeyframePoses& poses);

  /// The back end has changed the shape, whose centre was `before`.
  void follow_shape(const Vec3& before);

  [[nodiscard]] MapObject describe(const SensorModel& sensor) const;
  [[nodiscard]] StoredObject store(const SensorModel& sensor) const;

  /// m, the sigma of what the poses drifted between the last sight of `earlier` and the first of
  /// this one.
  [[nodiscard]] double drift_since(const Track& earlier) const;

  /// Near enough to the centre to find the object by.
  [[nodiscard]] Vec3 place() const;

  [[nodiscard]] const ObjectLandmark& landmark() const { return landmark_; }
  [[nodiscard]] const PositionFilter& filter() const { return filter_; }
  [[nodiscard]] const TrackingPrior& prior() const { return prior_; }
  [[nodiscard]] Shape& shape() { return landmark_.shape; }
  [[nodiscard]] LookMixture& looks() { return landmark_.looks; }
  [[nodiscard]] Stamp still_since() const { return still_since_; }
  [[nodiscard]] bool is_confirmed() const { return confirmed_; }
  [[nodiscard]] bool was_ever_confirmed() const { return ever_confirmed_; }

 private:
  bool update_filter(const Fix& fix, const SensorModel& sensor, double weight);
  void start_afresh(const Observation& observation, const ObservationFrame& frame);
  [[nodiscard]] bool may_be_drift(const Observation& observation) const;
  [[nodiscard]] bool is_apart(const Surface& surface) const;
  [[nodiscard]] ObjectProvenance evidence(const SensorModel& sensor) const;

  ObjectLandmark landmark_;
  PositionFilter filter_;
  std::optional<PositionFilter> rival_;  // of the latest outliers, while they agree
  Mat3 last_pose_covariance_ = Mat3::Zero();
  TrackingPrior prior_;
  std::shared_ptr<Track> former_;
  Vec3 former_shift_ = Vec3::Zero();  // m
  std::vector<ObjectId> companions_;
  Stamp still_since_;
  int still_observations_ = 1;
  int displacements_ = 0;     // frames in a row that showed it away from its shape
  bool is_recalled_ = false;  // the filter holds a stored position, and no fix of this run
  bool has_moved_ = false;
  bool confirmed_ = false;
  bool ever_confirmed_ = false;
};

}  // namespace sigmaslam
