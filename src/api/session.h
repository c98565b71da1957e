#pragma once

#include <atomic>
#include <chrono>

#include "api/conversions.h"
#include "api/extrapolator.h"
#include "pipeline/slam.h"
#include "run/run.h"

namespace sigmaslam::v1 {

struct Session::State {
  State(core::Rig rig, const RunRequest& request);
  ~State();

  /// Calls `work` with the pipeline, unless that has finished.
  template <class Work>
  auto drive(const Work& work) {
    return arena.run([&] {
      if (is_finished) throw InputError("the run has finished");
      return work(*slam);
    });
  }

  /// Inside drive().
  Estimate track(const core::Frame& frame, Stamp shift);

  const core::Rig rig;
  const InputConverter converter;
  const std::filesystem::path start_map;
  const std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  std::atomic<Stamp> clock_shift = 0;  // of the last frame; see Inbox
  std::atomic<bool> maps_apart;        // in a frame of its own, until it relocalises
  Extrapolator extrapolator;
  Arena arena;

  // Only the arena's calls touch these, but for the dense stages' reads.
  std::unique_ptr<core::Slam> slam;
  std::optional<Stamp> last_sample;
  std::optional<Stamp> last_frame;
  bool is_finished = false;
};

}  // namespace sigmaslam::v1
