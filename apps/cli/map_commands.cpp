#include "run/map_commands.h"

#include "commands.h"
#include "pipeline/job.h"
#include "settings.h"

namespace sigmaslam::cli {
namespace {

/// A run's configuration file serves here too.
int with_settings(const Settings& settings,
                  const std::function<RunResult(const SlamOptions&)>& make_views) {
  RunRequest request;
  settings.apply(request);
  RunResult views;
  with_threads(request.threads, [&](int /*threads*/) { views = make_views(request.options); });
  for (const std::string& warning : views.warnings) fmt::println(stderr, "warning: {}", warning);
  fmt::println("{} poses, {} triangles and {} objects", views.trajectory.size(),
               views.mesh ? views.mesh->triangles.size() : 0,
               views.objects ? views.objects->size() : 0);
  return 0;
}

}  // namespace

Command merge_command() {
  struct Arguments {
    std::vector<std::filesystem::path> maps;
    std::filesystem::path out;
    Settings settings;
  };
  const auto arguments = std::make_shared<Arguments>();
  const auto merge = [arguments](const SlamOptions& options) {
    MergeOutcome outcome = merge_map_files(arguments->maps, arguments->out, options);
    for (const std::string& note : outcome.notes) fmt::println("{}", note);
    return std::move(outcome.views);
  };
  return {.name = "merge",
          .help = "Join the maps of several robots or days",
          .arguments = arguments->settings.after(
              {{"maps", &arguments->maps, "The oldest first, which gives the frame", true},
               {"--out", &arguments->out, "The folder for the result", true}}),
          .run = [arguments, merge] { return with_settings(arguments->settings, merge); }};
}

Command info_command() {
  struct Arguments {
    std::filesystem::path map;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "info",
          .help = "Check a map, and describe it",
          .arguments = {{"map", &arguments->map, "A .sigmap file", true},
                        {"--json", &arguments->json, "Print JSON"}},
          .run = [arguments] {
            fmt::print("{}", describe_map_file(arguments->map, arguments->json));
            return 0;
          }};
}

Command export_command() {
  struct Arguments {
    ExportRequest request;
    Settings settings;
  };
  const auto arguments = std::make_shared<Arguments>();
  ExportRequest& request = arguments->request;
  const auto write = [arguments](const SlamOptions& options) {
    arguments->request.options = options;
    return export_map(arguments->request);
  };
  return {.name = "export",
          .help = "Write a map's mesh, grid, OctoMap, objects and trajectory",
          .arguments = arguments->settings.after(
              {{"map", &request.map, "A .sigmap file", true},
               {"--out", &request.out, "The folder for the files", true},
               {"--resolution", &request.resolution, "In metres; 0 keeps the map's own"},
               {"--run", &request.run, "The run whose trajectory to write, as `info` numbers it"}}),
          .run = [arguments, write] { return with_settings(arguments->settings, write); }};
}

}  // namespace sigmaslam::cli
