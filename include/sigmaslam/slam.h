#pragma once

#include "sigmaslam/map.h"

namespace sigmaslam::v1 {

/// What a run leaves. docs/outputs.md says more of each part.
struct Result {
  std::vector<StampedPose> trajectory{};  // final
  std::vector<Estimate> causal{};         // each frame's pose as it was known then; no velocities
  Mesh mesh{};
  std::optional<FloorGrid> floor_grid{};
  std::vector<Object> objects{};
  std::vector<std::string> warnings{};
  std::string summary_json{};
};

/// A landmark in a picture.
struct Track {
  std::int64_t id = 0;
  int camera = 0;
  std::array<double, 2> pixel{};
};

/// The two positions that a loop joins.
struct Loop {
  Vec3 first{};
  Vec3 second{};
};

/// What Slam and LiveSlam share. Any thread may call any method.
class SIGMASLAM_API Session {
 public:
  struct State;

  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  virtual ~Session();

  /// The last frame's estimate, carried on to the newest IMU sample. Nothing without a pose from
  /// the last second. It never waits for a frame.
  [[nodiscard]] std::optional<Estimate> predict() const;

  /// False if dense.enabled is, and map() then throws.
  [[nodiscard]] bool has_dense_map() const;

  /// These three do not hold up tracking. They lag it by a frame or two of the dense rate.
  [[nodiscard]] Map map() const;
  [[nodiscard]] std::vector<Object> objects() const;
  [[nodiscard]] Associations associations() const;

  /// The tracked frames so far, with the loops closed so far.
  [[nodiscard]] std::vector<StampedPose> trajectory() const;

  [[nodiscard]] std::vector<Loop> loops() const;

  /// Writes a map.sigmap. Frames wait only while it takes a snapshot.
  void save(const std::filesystem::path& file) const;

  /// Makes the final adjustment and, if `out` is given, writes there what `sigmaslam run` does.
  /// Nothing may be added after this, but map() and objects() then give the final ones.
  virtual Result finish(const std::filesystem::path& out);
  Result finish() { return finish({}); }

 protected:
  explicit Session(std::unique_ptr<State> state);
  [[nodiscard]] State& state() const { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

/// The whole system, for input that can wait for it. Nothing is left out, and the same input gives
/// the same bytes at any number of threads.
class SIGMASLAM_API Slam : public Session {
 public:
  explicit Slam(const Rig& rig, const Config& config = {});

  /// The stamps of each kind must rise. A frame comes after the samples up to when it was taken.
  void add(const ImuSample& sample);
  Estimate add(const Frame& frame);

  /// The landmarks in the last frame if it became a keyframe, else none.
  [[nodiscard]] std::vector<Track> tracks() const;
};

}  // namespace sigmaslam::v1
