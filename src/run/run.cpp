#include "run/run.h"

#include <opencv2/core.hpp>

#include "base/error.h"
#include "io/image_file.h"
#include "pipeline/slam.h"
#include "run/checkpoints.h"
#include "run/input_check.h"
#include "run/read_ahead.h"
#include "store/map_file.h"

namespace sigmaslam {
namespace {

RunResult play(const RunRequest& request, Recording& recording, Slam& slam, InputCheck& check,
               const ProgressListener& listener, const FrameObserver& observer) {
  const WallClock::time_point start = WallClock::now();
  const bool maps_densely = request.options.dense.enabled || recording.has_detections() ||
                            !request.options.objects.detector.empty();
  const bool needs_depth =
      (maps_densely && !request.localise_only) || recording.rig().cameras[0].has_depth;
  ReadAhead reader(recording, needs_depth, slam.clock());
  RunProgress progress{.total_frames = recording.frame_count()};
  std::optional<Stamp> first_stamp;
  std::optional<std::string> error;
  bool goes_on = true;
  try {
    while (goes_on && !check.has_failed()) {
      const auto step = reader.next();
      if (!step) break;
      for (const ImuSample& sample : step->samples) slam.add(sample);
      if (step->frame) {
        if (!first_stamp) first_stamp = step->frame->stamp;
        const Estimate estimate = slam.add(*step->frame);
        observer(*step->frame, estimate, slam);
        progress.status = estimate.status;
        progress.recorded_seconds = to_seconds(step->frame->stamp - *first_stamp);
      }
      ++progress.frames;
      progress.wall_seconds = seconds_since(start);
      goes_on = listener(progress);
    }
  } catch (const InputError& bad) {
    error = bad.what();
  }

  check.wait();
  RunResult result = slam.finish();
  result.error = error;
  result.interrupted = !goes_on;
  result.warnings.insert(result.warnings.begin(), recording.warnings().begin(),
                         recording.warnings().end());
  result.skips.merge(recording.skips());
  result.skips.merge(reader.skips());
  return result;
}

SlamOptions options_of(const RunRequest& request) {
  SlamOptions options = request.options;
  ObjectOptions& objects = options.objects;
  if (!objects.detector.empty() && !request.recording.detections.empty()) {
    throw InputError("give either --detector or --detections, not both");
  }
  if (objects.detector_classes.empty())
    objects.detector_classes = request.recording.classes.string();
  return options;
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

RunResult run_recording(const RunRequest& request, const ProgressListener& listener,
                        const FrameObserver& observer) {
  const WallClock::time_point start = WallClock::now();
  SlamOptions options = options_of(request);
  const std::unique_ptr<Recording> recording = open_recording(request.recording);
  options.has_detections = recording->has_detections() || !options.objects.detector.empty();
  std::optional<Trajectory> poses;
  if (!request.poses.empty())
    poses = read_poses(request.poses, *recording, request.recording.options);
  MapStart map_start{.localise_only = request.localise_only};
  if (!request.map.empty()) map_start.map = std::make_shared<StoredMap>(read_map(request.map));

  RunResult result;
  with_threads(request.threads, [&](int threads) {
    Slam slam(with_masks(recording->rig(), request.masks), options, std::move(poses), map_start);
    InputCheck check(request, slam.clock());
    if (threads == 1 || observer) check.wait();
    std::optional<ResultFolder> folder;
    std::optional<Checkpoints> checkpoints;
    if (!request.out.empty()) folder.emplace(request.out, std::span(&request.map, 1));
    if (folder && !request.localise_only)
      checkpoints.emplace(*folder, request.run.checkpoint_interval);
    result = play(request, *recording, slam, check, listener,
                  [&](const Frame& frame, const Estimate& estimate, Slam& /*slam*/) {
                    if (checkpoints && checkpoints->is_due(frame.stamp, slam)) {
                      check.wait();  // a refused run must leave the folder's map alone
                      checkpoints->save(frame.stamp, slam);
                    }
                    if (observer) observer(frame, estimate, slam);
                  });
    if (!slam.has_tracked()) refuse_empty_result(request, result);
    if (checkpoints) result.skips.merge(checkpoints->skips());
    if (result.start_map) result.start_map->file = request.map.string();
    result.warnings.insert(result.warnings.begin(), check.warnings().begin(),
                           check.warnings().end());
    result.recording = request.recording.path.string();
    result.format = recording->format();
    result.threads = threads;
    note_resources(start, result);
    if (folder) folder->save(result, slam);
  });
  return result;
}

}  // namespace sigmaslam
