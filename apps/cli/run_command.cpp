#include <csignal>

#include "base/error.h"
#include "commands.h"
#include "progress_bar.h"
#include "settings.h"

namespace sigmaslam::cli {
namespace {

struct RunArguments {
  RunRequest request;
  Settings settings;
  std::string detector;
  std::string device;
  bool no_dense = false;
  bool no_loops = false;
};

volatile std::sig_atomic_t stop_wanted = 0;

/// The first signal finishes the frame and saves; a second ends the program at once.
void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { stop_wanted = 1; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

void print_outcome(const RunResult& result, const std::filesystem::path& out) {
  for (const auto& [kind, tally] : result.skips.tallies()) {
    fmt::println(stderr, "warning: {} skipped: {}. The first: {}", kind, tally.count, tally.first);
  }
  for (const std::string& warning : result.warnings) fmt::println(stderr, "warning: {}", warning);
  if (result.interrupted) fmt::println(stderr, "stopped early; what there was is saved");
  if (result.start_map && result.start_map->relocalised_at) {
    fmt::println("relocalised after {:.2f} s of the recording",
                 to_seconds(*result.start_map->relocalised_at - result.causal.front().stamp));
  }
  fmt::println("{} of {} frames have a pose, after {:.1f} s", result.trajectory.size(),
               result.causal.size(), result.wall_seconds);
  fmt::println("report: {}", (out / "report.html").string());
}

int run(RunArguments& arguments) {
  RunRequest& request = arguments.request;
  if (request.out.empty()) throw InputError("--out must name a folder");
  arguments.settings.apply(request);
  if (!arguments.device.empty()) request.option_table().set("depth.device", arguments.device);
  if (!arguments.detector.empty()) request.options.objects.detector = arguments.detector;
  if (arguments.no_dense) request.options.dense.enabled = false;
  if (arguments.no_loops) request.options.loops.enabled = false;

  catch_stop_signals();
  RunResult result;
  {
    ProgressBar bar;
    result = run_recording(request, [&](const RunProgress& progress) {
      bar.show(progress);
      return stop_wanted == 0;
    });
  }
  print_outcome(result, request.out);
  if (result.error) throw InputError(*result.error);
  return 0;
}

}  // namespace

Command run_command() {
  const auto arguments = std::make_shared<RunArguments>();
  RunRequest& request = arguments->request;
  return {.name = "run",
          .help = "Turn a recording into a trajectory, a dense map and objects",
          .arguments = arguments->settings.after(
              {{"recording", &request.recording.path, "A recording's folder, or a bag", true},
               {"--out", &request.out, "The folder for the result", true},
               {"--calib", &request.recording.calibration, "A calibration file; may be repeated"},
               {"--detections", &request.recording.detections,
                "2D boxes: JSON, COCO results, or a folder of YOLO text files"},
               {"--detector", &arguments->detector,
                "An ONNX detector (DETR or YOLO family) to run instead"},
               {"--classes", &request.recording.classes,
                "Class names: one a line, or YAML or JSON (default: COCO-80)"},
               {"--poses", &request.poses, "Map along these poses (TUM or EuRoC format, or a bag)"},
               {"--map", &request.map, "Relocalise in this map.sigmap, and extend it in its frame"},
               {"--localise-only", &request.localise_only, "Leave the map of --map as it is"},
               {"--mask", &request.masks,
                "An image that is black where a camera sees the robot; once for each camera"},
               {"--device", &arguments->device, "Where networks run: cpu (the default) or cuda"},
               {"--no-dense", &arguments->no_dense, "Leave out the dense map"},
               {"--no-loops", &arguments->no_loops,
                "Leave out loop closure and the final adjustment"}}),
          .run = [arguments] { return run(*arguments); }};
}

}  // namespace sigmaslam::cli
