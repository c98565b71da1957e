#pragma once

#include <set>
#include <string>
#include <utility>

#include "objects/mapper.h"
#include "objects/matcher.h"
#include "objects/noise_learner.h"
#include "objects/reidentification.h"

namespace sigmaslam {

/// Bayesian probabilistic data association, with filters whose noise is learned as they run.
/// An update touches only the objects near the frame's observations and its camera.
class BpdaMapper final : public Mapper {
 public:
  explicit BpdaMapper(const ObjectOptions& options);

  std::vector<Association> update(const ObservationFrame& frame) override;
  void move_anchors(const KeyframePoses& poses) override;
  [[nodiscard]] std::vector<MapObject> objects() const override;
  std::vector<Constraint> take_constraints() override { return std::exchange(constraints_, {}); }
  [[nodiscard]] StoredObjects store() const override;
  void load(StoredObjects stored, RunId run) override;

  [[nodiscard]] Matcher& matcher() { return matcher_; }

 private:
  Association apply(const ObjectMatch& match, const ObservationFrame& frame);
  void observe(const ObjectMatch& match, const ObservationFrame& frame,
               const Association& association);
  ObjectId found(const ObjectMatch& match, const ObservationFrame& frame);
  void note_neighbours(const ObjectMatch& match, Stamp stamp);
  void review(Track& track);
  void count_misses(const ObservationFrame& frame);
  void merge_duplicates();
  void suspect_neighbours(const Track& track);
  void undo_drift();
  void reidentify();
  void succeed(Track& gone, Track& found);
  Track remove(Track& track);
  void learn();

  ObjectOptions options_;
  TrackTable tracks_;
  Matcher matcher_;
  Reidentification reidentification_;
  std::set<ObjectId> tentative_;                         // never confirmed
  std::vector<std::pair<ObjectId, ObjectId>> suspects_;  // maybe duplicates; the older first
  ObjectId next_id_ = 0;

  std::vector<Constraint> constraints_;
  std::optional<KeyframeId> constrained_;  // the last keyframe that was

  NoiseLearner noise_;
  ViewBias view_bias_;
  std::set<std::string> labels_;
  double outlier_rate_;
  double matches_;  // that the rate rests on
  SensorModel sensor_;
};

}  // namespace sigmaslam
