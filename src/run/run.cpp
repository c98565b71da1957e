#include "run/run.h"

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <opencv2/core.hpp>

#include "base/error.h"
#include "check/check.h"

#include "io/image_file.h"
#include "pipeline/slam.h"
#include "run/read_ahead.h"
#include "run/result_folder.h"

namespace sigmaslam {
namespace {

using Clock = std::chrono::steady_clock;

/// Faults that do not matter along given poses.
constexpr std::array<std::string_view, 5> kImuCodes{"camera-imu-rotation", "clock-offset",
                                                    "accelerometer-units", "gravity-removed",
                                                    "gyroscope-units"};

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void note_resources(Clock::time_point start, RunResult& result) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto seconds = [](const timeval& time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  result.wall_seconds = seconds_since(start);
  result.cpu_seconds = seconds(usage.ru_utime) + seconds(usage.ru_stime);
  result.peak_memory_mb = static_cast<double>(usage.ru_maxrss) / 1024;
}

RunResult play(const RunRequest& request, Recording& recording, Slam& slam,
               const ProgressListener& listener) {
  const Clock::time_point start = Clock::now();
  const bool needs_depth = request.options.dense.enabled || !request.recording.detections.empty() ||
                           recording.rig().cameras[0].has_depth;
  ReadAhead reader(recording, needs_depth, slam.clock());
  RunProgress progress{.total_frames = recording.frame_count()};
  std::optional<Stamp> first_stamp;
  std::optional<std::string> error;
  bool goes_on = true;
  try {
    while (goes_on) {
      const auto step = reader.next();
      if (!step) break;
      for (const ImuSample& sample : step->samples) slam.add(sample);
      if (step->frame) {
        if (!first_stamp) first_stamp = step->frame->stamp;
        progress.status = slam.add(*step->frame).status;
        progress.recorded_seconds = to_seconds(step->frame->stamp - *first_stamp);
      }
      ++progress.frames;
      progress.wall_seconds = seconds_since(start);
      goes_on = listener(progress);
    }
  } catch (const InputError& bad) {
    error = bad.what();
  }

  RunResult result = slam.finish();
  result.error = error;
  result.interrupted = !goes_on;
  result.warnings.insert(result.warnings.begin(), recording.warnings().begin(),
                         recording.warnings().end());
  result.skips.merge(recording.skips());
  result.skips.merge(reader.skips());
  return result;
}

Rig with_masks(Rig rig, const std::vector<std::filesystem::path>& masks) {
  if (!masks.empty() && masks.size() != rig.cameras.size()) {
    throw InputError(fmt::format("--mask is needed once for each of the {} cameras, not {} times",
                                 rig.cameras.size(), masks.size()));
  }
  for (std::size_t i = 0; i < masks.size(); ++i) {
    RigCamera& camera = rig.cameras[i];
    const cv::Mat1b grey = to_grey(read_image(masks[i]));
    if (grey.cols != camera.model.width() || grey.rows != camera.model.height()) {
      throw InputError(masks[i],
                       fmt::format("is {}x{}, but camera {} is {}x{}", grey.cols, grey.rows,
                                   camera.name, camera.model.width(), camera.model.height()));
    }
    camera.mask = grey > 127;
    if (cv::countNonZero(camera.mask) == 0)
      throw InputError(masks[i], "hides the whole picture; what is to be used must be white");
  }
  return rig;
}

/// Gives the warnings, and throws InputError for a fault that would spoil this run.
std::vector<std::string> check_input(const RunRequest& request) {
  const CheckReport report =
      check_recording(*open_recording(request.recording), CheckEffort::kQuick);
  std::vector<std::string> warnings;
  std::string faults;
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::kNote) continue;
    const bool is_of_imu = std::ranges::find(kImuCodes, finding.code) != kImuCodes.end();
    if (finding.severity == Severity::kFault && (request.poses.empty() || !is_of_imu)) {
      faults += finding.line() + "\n";
    } else {
      warnings.push_back(finding.code + ": " + finding.message);
    }
  }
  if (faults.empty()) return warnings;
  throw InputError(request.recording.path,
                   "a run would go wrong on it as it is.\n" + faults +
                       "If you are sure that it is right, add --set run.check=false.");
}

/// A result without a pose is of no use, and must not replace an earlier one.
[[noreturn]] void refuse_empty_result(const RunRequest& request, const RunResult& result) {
  if (result.error) throw InputError(*result.error);
  if (result.interrupted) throw InputError("stopped before the first pose, so nothing was written");
  if (result.causal.empty()) throw InputError(request.recording.path, "has no frames");
  if (result.given_poses) {
    throw InputError(request.poses,
                     fmt::format("has no pose near any frame; the frames run from {} to {} s",
                                 format_seconds(result.causal.front().stamp),
                                 format_seconds(result.causal.back().stamp)));
  }
  throw InputError(
      request.recording.path,
      "no frame could be tracked: the recording is too short; its pictures are blank, tiny or "
      "without depth; its IMU does not cover them; or its calibration is far out");
}

}  // namespace

OptionTable RunRequest::option_table() {
  OptionTable table;
  table.add_section("run", run);
  table.add_section("input", recording.options);
  options.add_sections(table);
  return table;
}

RunResult run_recording(const RunRequest& request, const ProgressListener& listener) {
  const Clock::time_point start = Clock::now();
  const std::unique_ptr<Recording> recording = open_recording(request.recording);
  std::optional<Trajectory> poses;
  if (!request.poses.empty())
    poses = read_poses(request.poses, *recording, request.recording.options);

  RunResult result;
  with_threads(request.threads, [&](int threads) {
    Slam slam(with_masks(recording->rig(), request.masks), request.options, std::move(poses));
    std::vector<std::string> findings;
    if (request.run.check)
      findings = slam.clock().time("check", [&] { return check_input(request); });
    const ResultFolder folder(request.out);
    result = play(request, *recording, slam, listener);
    if (std::ranges::none_of(result.causal, &Estimate::has_pose))
      refuse_empty_result(request, result);
    result.warnings.insert(result.warnings.begin(), findings.begin(), findings.end());
    result.recording = request.recording.path.string();
    result.format = recording->format();
    result.threads = threads;
    note_resources(start, result);
    folder.save(result);
  });
  return result;
}

}  // namespace sigmaslam
