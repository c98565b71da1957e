#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <optional>

#include "data/frame.h"
#include "data/imu_sample.h"
#include "data/keyframe_record.h"
#include "data/motion.h"
#include "data/run_result.h"
#include "pipeline/map_start.h"
#include "pipeline/slam_options.h"
#include "pipeline/stage_clock.h"

namespace sigmaslam {

class DenseMapper;
class PoseSource;
class RunName;

/// The whole system: samples and frames go in, in order of time; poses come out at once, and the
/// maps at the end. The same input gives the same bytes at any number of threads.
///
/// With a map to start from, the world is that map's, and a frame that cannot be placed in it has
/// the status kRelocalising. Only dense() may be called from other threads.
class Slam {
 public:
  /// With `poses`, it maps along them and estimates none. Throws InputError for a rig, options or
  /// map that it cannot work with.
  Slam(const Rig& rig, const SlamOptions& options, std::optional<Trajectory> poses = std::nullopt,
       MapStart start = {});
  ~Slam();

  void add(const ImuSample& sample);
  Estimate add(const Frame& frame);

  /// Nothing may be added after this, but the map can still be saved.
  RunResult finish();

  /// Of the last frame. The keyframe is null unless it became one, and is in the odometry's frame.
  [[nodiscard]] Motion motion() const;
  [[nodiscard]] const KeyframeRecord* new_keyframe() const;

  /// As of now, with the loops applied; empty until the run has relocalised. The keyframes of the
  /// map that it started from have negative ids.
  [[nodiscard]] KeyframePoses keyframe_poses() const;
  [[nodiscard]] Trajectory trajectory() const;
  [[nodiscard]] std::vector<std::pair<KeyframeId, KeyframeId>> loops() const;

  /// Those that the loop search of a live run had no time for.
  [[nodiscard]] std::size_t shed_keyframes() const;

  /// Whether some frame has had a pose in the world.
  [[nodiscard]] bool has_map() const { return has_tracked_ && is_in_world(); }
  [[nodiscard]] bool has_tracked() const { return has_tracked_; }

  /// The map as of now. It changes no later result. A run that has not relocalised gives what it
  /// has mapped by itself, in a frame of its own. Throws InputError unless has_tracked().
  StoredMap map();

  /// As write_map(). Throws InputError unless has_map().
  void save(const std::filesystem::path& file);

  [[nodiscard]] StageClock& clock() { return clock_; }

  /// Relocalising may replace it, so call this anew for each read.
  [[nodiscard]] DenseMapper& dense() { return *dense_; }

 private:
  [[nodiscard]] bool is_in_world() const { return !start_.map || has_relocalised_; }
  void replace_dense();
  void adopt_dense(const KeyframePoses& poses);
  void enter_map();
  void warn_of_missing_poses();

  Rig rig_;
  SlamOptions options_;
  MapStart start_;
  std::unique_ptr<RunName> name_;
  bool has_tracked_ = false;
  bool has_relocalised_ = false;
  StageClock clock_;
  RunResult result_;
  std::unique_ptr<PoseSource> poses_;
  std::vector<std::unique_ptr<DenseMapper>> mappers_;  // another thread may still read an old one
  std::atomic<DenseMapper*> dense_ = nullptr;
};

}  // namespace sigmaslam
