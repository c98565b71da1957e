#pragma once

#include "sigmaslam/slam.h"

namespace sigmaslam::v1 {

struct LiveLimits {
  int backlog = 4;               // frames that may wait for tracking; the oldest goes first
  double imu_wait = 0.05;        // s that a frame waits for the samples up to its time
  double detection_wait = 0.15;  // s that it waits for its boxes, while a detector is running
};

/// Counts since the start.
struct Diagnostics {
  Status status = Status::kInitialising;
  std::size_t imu_samples = 0;
  std::size_t frames = 0;               // that were tracked
  std::size_t shed_dense_frames = 0;    // tracked, but left out of the maps for lack of time
  std::size_t shed_loop_keyframes = 0;  // likewise left out of the loop search
  std::size_t dropped_frames = 0;       // not tracked, for lack of time
  std::size_t incomplete_frames = 0;    // a camera's picture or the depth never came
  std::size_t frames_without_imu = 0;   // tracked before their samples came
  std::size_t late_messages = 0;        // came after later ones had been used
  std::size_t duplicate_messages = 0;
  std::size_t stray_messages = 0;  // stamped over 2 s away from the rest
  std::size_t clock_jumps = 0;     // backward

  // From a frame's last picture to its pose, in seconds, over the last 1,000 frames.
  double median_latency = 0;
  double p99_latency = 0;
};

/// The whole system, for sensors that do not wait. It tracks on a thread of its own, and no add()
/// waits for that. Input may come from any threads, in any order. docs/live.md has the rules.
class SIGMASLAM_API LiveSlam : public Session {
 public:
  explicit LiveSlam(const Rig& rig, const Config& config = {}, const LiveLimits& limits = {});
  ~LiveSlam() override;

  void add(const ImuSample& sample);
  void add(const Frame& frame);

  /// A frame in parts, which are paired by their stamps.
  void add_image(int camera, Stamp stamp, const Image& image);
  void add_depth(Stamp stamp, const Image& depth);
  void add_detections(Stamp stamp, const std::vector<Detection>& detections);

  /// Each frame's estimate in turn, of the last 1,000. Nothing if none comes in `timeout` seconds.
  /// If tracking has stopped on an error, this and finish() throw it.
  std::optional<Estimate> next_estimate(double timeout);

  [[nodiscard]] Diagnostics diagnostics() const;

  /// Tracks the frames that are waiting first.
  Result finish(const std::filesystem::path& out) override;
  using Session::finish;

 private:
  class Worker;
  std::unique_ptr<Worker> worker_;
};

}  // namespace sigmaslam::v1
