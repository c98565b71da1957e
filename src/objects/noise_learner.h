#pragma once

#include <array>
#include <vector>

#include "objects/observation.h"
#include "objects/position_filter.h"

namespace sigmaslam {

/// Learns the NoiseModel from the fixes of a few objects at a time. A grid of models each filters
/// them with round covariances, which takes three scalars, and is weighed by its likelihood. The
/// scale is integrated out in closed form.
class NoiseLearner {
 public:
  NoiseLearner();

  /// Fixes under one id must be of one still object, in order of time.
  void add(ObjectId id, const Fix& fix);

  /// The next fix under this id starts afresh.
  void forget(ObjectId id);

  /// The posterior mean, geometric for the fading in time.
  [[nodiscard]] NoiseModel model() const;

 private:
  static constexpr int kTimes = 16;
  static constexpr std::array kFadingsPerMetre{0.0F, 3.0F, 20.0F};
  static constexpr std::array kWhiteShares{0.002F, 0.03F, 0.1F, 0.25F, 0.45F, 0.7F};
  using Grid = Eigen::Array<float, kTimes * kFadingsPerMetre.size() * kWhiteShares.size(), 1>;

  struct Trace {
    ObjectId id = 0;
    Fix last;
    // The state is the true position less the last fix, and the fading error.
    std::array<Grid, 3> position;
    std::array<Grid, 3> error;
    Grid position_position;
    Grid position_error;
    Grid error_error;
  };

  void start(ObjectId id, const Fix& fix);
  void step(Trace& trace, const Fix& fix);

  Grid fading_per_second_;
  Grid fading_per_metre_;
  Grid white_share_;
  Grid log_prior_;
  Grid log_determinant_ = Grid::Zero();  // sums over innovations
  Grid squares_ = Grid::Zero();
  float count_ = 0;  // of scalars in them
  std::vector<Trace> traces_;
};

}  // namespace sigmaslam
