#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "data/run_result.h"
#include "pipeline/slam_options.h"

/// What can be done with map files, without a recording. Errors are InputError.
namespace sigmaslam {

struct MergeOutcome {
  std::vector<std::string> notes;  // how each map was used
  RunResult views;
};

/// Writes the merged map and its views to `out`. Writes nothing if some map overlaps no other.
MergeOutcome merge_map_files(std::span<const std::filesystem::path> files,
                             const std::filesystem::path& out, const SlamOptions& options);

struct ExportRequest {
  std::filesystem::path map;
  std::filesystem::path out;
  double resolution = 0;   // m; 0 keeps the map's own
  std::optional<int> run;  // whose trajectory to write, from 1; else all that follow each other
  SlamOptions options;
};

/// Writes the mesh, grid, OctoMap, objects and trajectory, as far as the map has them.
RunResult export_map(const ExportRequest& request);

/// For people, or as JSON (docs/maps.md).
std::string describe_map_file(const std::filesystem::path& file, bool as_json);

}  // namespace sigmaslam
