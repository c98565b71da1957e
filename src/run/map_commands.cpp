#include "run/map_commands.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "run/map_description.h"
#include "run/result_folder.h"
#include "store/map_file.h"
#include "store/merge.h"

namespace sigmaslam {
namespace {

namespace fs = std::filesystem;
using Fate = JoinedMaps::Fate;

/// Of each run in turn that shares no time with those before it: stamps must rise.
Trajectory joint_trajectory(const StoredMap& map, std::vector<std::string>& warnings) {
  std::vector<const MapRun*> taken;
  Trajectory poses;
  for (const MapRun& run : map.runs) {
    const auto overlaps = [&](const MapRun* other) {
      return run.first_stamp <= other->last_stamp && other->first_stamp <= run.last_stamp;
    };
    if (run.frames.empty() || std::ranges::any_of(taken, overlaps)) continue;
    taken.push_back(&run);
    std::ranges::copy(map.trajectory(run), std::back_inserter(poses));
  }
  std::ranges::sort(poses, {}, &StampedPose::stamp);
  if (taken.size() < map.runs.size()) {
    warnings.push_back(
        fmt::format("trajectory.tum has {} of the {} runs: the others share their stamps, and "
                    "`sigmaslam export --run N` writes them, or are too old to be kept",
                    taken.size(), map.runs.size()));
  }
  return poses;
}

void refuse_maps_apart(const JoinedMaps& joined, std::span<const fs::path> files) {
  std::map<Fate, std::vector<std::string>> names;
  for (std::size_t i = 0; i < files.size(); ++i) {
    names[joined.sources[i].fate].push_back(files[i].string());
  }
  if (!names.contains(Fate::kApart)) return;
  throw InputError(fmt::format(
      "no overlap: too few places of {} are found in {}, so nothing was merged. Merge without it, "
      "or with a map that overlaps both",
      fmt::join(names[Fate::kApart], " and "), fmt::join(names[Fate::kJoined], " or ")));
}

/// The dense parts do not know which file they came from.
template <class Work>
auto naming(const fs::path& file, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(file, error.what());
  }
}

}  // namespace

MergeOutcome merge_map_files(std::span<const fs::path> files, const fs::path& out,
                             const SlamOptions& options) {
  if (files.size() < 2) throw InputError("a merge needs at least two maps");
  std::vector<StoredMap> maps;
  for (const fs::path& file : files) maps.push_back(read_map(file));
  ResultFolder folder(out, files);
  JoinedMaps joined = join_maps(std::move(maps));
  refuse_maps_apart(joined, files);

  MergeOutcome outcome;
  StoredMap& map = joined.map;
  LoadedMap loaded(map, options);
  bool is_first = true;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const JoinedMaps::Source& source = joined.sources[i];
    std::string note = "adds nothing: another map holds all of its runs";
    if (source.fate == Fate::kJoined) {
      naming(files[i], [&] { loaded.adopt(source.dense); });
      note = std::exchange(is_first, false) ? "gives the frame"
             : source.ties > 0              ? fmt::format("joined by {} loops", source.ties)
                                            : "joined by a common ancestor";
    }
    outcome.notes.push_back(fmt::format("{}: {}", files[i].string(), note));
  }
  if (std::ranges::count(joined.sources, Fate::kJoined, &JoinedMaps::Source::fate) > 1) {
    loaded.weed_objects();
  }
  outcome.views = loaded.views();
  outcome.views.trajectory = joint_trajectory(map, outcome.views.warnings);
  map.dense = loaded.save();
  map.compact();
  folder.save_merged(map, outcome.views, map_json(map, loaded));
  return outcome;
}

RunResult export_map(const ExportRequest& request) {
  constexpr double kCoarsest = 10;  // m
  if (!(request.resolution >= 0 && request.resolution <= kCoarsest)) {
    throw InputError(fmt::format("the resolution must be from 0 to {} m", kCoarsest));
  }
  const StoredMap map = read_map(request.map);
  if (request.run && (*request.run < 1 || *request.run > std::ssize(map.runs))) {
    throw InputError(request.map,
                     fmt::format("has runs 1 to {}, but no run {}", map.runs.size(), *request.run));
  }
  ResultFolder folder(request.out, {&request.map, 1});
  std::optional<LoadedMap> loaded;
  RunResult views = naming(
      request.map, [&] { return loaded.emplace(map, request.options).views(request.resolution); });
  views.trajectory = request.run ? map.trajectory(map.runs[*request.run - 1])
                                 : joint_trajectory(map, views.warnings);
  const double voxel_size = loaded->submaps().snapshot()->options().volume.voxel_size;
  if (!views.mesh) {
    views.warnings.emplace_back("the map has no submaps, so there is no mesh, grid or OctoMap");
  } else if (request.resolution > 0 && request.resolution < voxel_size) {
    views.warnings.push_back(
        fmt::format("the map's voxels are {} m, and nothing is finer than that", voxel_size));
  }
  folder.save_exported(views, map_json(map, *loaded));
  return views;
}

std::string describe_map_file(const fs::path& file, bool as_json) {
  const StoredMap map = read_map(file);
  return naming(file, [&] {
    LoadedMap loaded(map, {});
    return as_json ? map_json(map, loaded) : map_text(map, loaded);
  });
}

}  // namespace sigmaslam
