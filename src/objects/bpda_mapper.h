#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "objects/mapper.h"
#include "objects/noise_learner.h"
#include "objects/point_index.h"
#include "objects/track.h"

namespace sigmaslam {

/// Bayesian probabilistic data association, with filters whose noise is learned as they run.
/// An update touches only the objects near the frame's observations and its camera.
class BpdaMapper final : public Mapper {
 public:
  explicit BpdaMapper(const ObjectOptions& options);

  std::vector<Association> update(const ObservationFrame& frame) override;
  void move_anchors(const KeyframePoses& poses) override;
  [[nodiscard]] std::vector<MapObject> objects() const override;

 private:
  struct Candidate {
    Track* track = nullptr;
    double odds = 0;
    double inlier_share = 0;  // of the odds
    double probability = 0;
  };

  /// One observation on its way through an update.
  struct Item {
    const Observation* observation = nullptr;
    Fix fix;
    std::vector<Candidate> candidates;  // likeliest first
    const Candidate* chosen = nullptr;
  };

  [[nodiscard]] Item gate(const Observation& observation, const ObservationFrame& frame) const;
  static void weigh(std::vector<Item>& items);
  static void choose(std::vector<Item>& items);
  Association apply(const Item& item, const ObservationFrame& frame);
  void observe(const Item& item, const ObservationFrame& frame, double weight);
  void note_neighbours(const Item& item, Stamp stamp);
  void review(Track& track);
  void count_misses(const ObservationFrame& frame);
  void merge_duplicates();
  void remove(Track& track);
  void learn();

  int min_observations_;
  std::map<ObjectId, Track> tracks_;
  PointIndex<Track*> index_;
  std::set<ObjectId> tentative_;                         // never confirmed
  std::vector<std::pair<ObjectId, ObjectId>> suspects_;  // maybe duplicates; the older first
  ObjectId next_id_ = 0;

  NoiseLearner noise_;
  ViewBias view_bias_;
  std::set<std::string> labels_;
  double outlier_rate_;
  double matches_;  // that the rate rests on
  SensorModel sensor_;
};

}  // namespace sigmaslam
