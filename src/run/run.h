#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "data/run_result.h"
#include "io/recording.h"
#include "pipeline/slam_options.h"

namespace sigmaslam {

struct RunOptions {
  bool check = true;
  double checkpoint_interval = 60;

  void declare(OptionTable& table) {
    table.add("check", check, "Start with the checks of `sigmaslam check`, and stop on a fault.");
    table.add("checkpoint_interval", checkpoint_interval, {0, 1e6}, "s",
              "Save `map.sigmap` after this much of the recording, again and again; 0 for never.");
  }
};

struct RunRequest {
  RecordingRequest recording;
  std::filesystem::path poses;               // if given, map along these
  std::vector<std::filesystem::path> masks;  // for the cameras in order; black is not used
  std::filesystem::path map;                 // if given, start from this
  bool localise_only = false;                // leave that map as it is
  std::filesystem::path out;                 // if empty, no file is written
  int threads = 0;                           // 0: one for each core
  RunOptions run;
  SlamOptions options;

  /// Every option that a run has, bound to this request.
  [[nodiscard]] OptionTable option_table();
};

struct RunProgress {
  std::size_t frames = 0;
  std::optional<std::size_t> total_frames;
  double recorded_seconds = 0;
  double wall_seconds = 0;
  TrackingStatus status = TrackingStatus::kInitialising;
};

/// Called after each frame. False stops the run, which then saves what it has.
using ProgressListener = std::function<bool(const RunProgress&)>;

class Slam;

/// Called with each frame and its estimate, on the thread that runs the recording.
using FrameObserver = std::function<void(const Frame&, const Estimate&, Slam&)>;

/// Runs a recording and writes the result to the request's folder. Throws InputError for bad input
/// found before there is a pose to save, and leaves an earlier result alone then. Bad input found
/// later ends the run, and is in the result's `error`.
RunResult run_recording(const RunRequest& request, const ProgressListener& listener,
                        const FrameObserver& observer = {});

}  // namespace sigmaslam
