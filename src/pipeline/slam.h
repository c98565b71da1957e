#pragma once

#include <memory>
#include <optional>

#include "data/frame.h"
#include "data/imu_sample.h"
#include "data/run_result.h"
#include "pipeline/slam_options.h"
#include "pipeline/stage_clock.h"

namespace sigmaslam {

class DenseMapper;
class PoseSource;

/// The whole system: samples and frames go in, in order of time; poses come out at once, and the
/// maps at the end. The same input gives the same bytes at any number of threads.
class Slam {
 public:
  /// With `poses`, it maps along them and estimates none. Throws InputError for a rig or options
  /// that it cannot work with.
  Slam(const Rig& rig, const SlamOptions& options, std::optional<Trajectory> poses = std::nullopt);
  ~Slam();

  void add(const ImuSample& sample);
  Estimate add(const Frame& frame);

  /// Nothing may be added after this.
  RunResult finish();

  [[nodiscard]] StageClock& clock() { return clock_; }
  [[nodiscard]] DenseMapper& dense() { return *dense_; }

 private:
  StageClock clock_;
  RunResult result_;
  std::unique_ptr<PoseSource> poses_;
  std::unique_ptr<DenseMapper> dense_;
};

}  // namespace sigmaslam
