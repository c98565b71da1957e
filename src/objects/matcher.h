#pragma once

#include <functional>
#include <vector>

#include "objects/appearance.h"
#include "objects/match.h"
#include "objects/pair_graph.h"
#include "objects/track_table.h"

namespace sigmaslam {

/// Finds, for all observations of a frame together, which objects they are of.
class Matcher {
 public:
  static constexpr double kBaseReach = 0.9;        // m
  static constexpr double kLeastExistence = 0.05;  // lets a dormant object come back

  explicit Matcher(const ObjectOptions& options);

  /// The matches point into the frame and the table.
  std::vector<ObjectMatch> match(const ObservationFrame& frame, TrackTable& tracks,
                                 const SensorModel& sensor);

  [[nodiscard]] Appearance& appearance() { return appearance_; }

  /// Sees each frame's graph before it is scored. The scorer's training data come from here.
  std::function<void(const PairGraph&)> graph_watcher;

 private:
  [[nodiscard]] ObjectMatch gate(const Observation& observation, const ObservationFrame& frame,
                                 TrackTable& tracks, const SensorModel& sensor) const;
  [[nodiscard]] double prior_odds(const Track& track, Stamp stamp) const;
  void consult_neighbours(std::vector<ObjectMatch>& matches, Stamp stamp);
  void choose(std::vector<ObjectMatch>& matches) const;
  [[nodiscard]] double birth_threshold() const;
  void learn(const std::vector<ObjectMatch>& matches);

  ObjectOptions options_;
  Appearance appearance_;
  double sureness_;  // the running mean of the best candidates' probabilities, and of their squares
  double sureness_squared_;
};

}  // namespace sigmaslam
