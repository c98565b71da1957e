#pragma once

#include <filesystem>

#include "data/run_result.h"
#include "io/output_folder.h"
#include "run/map_keeper.h"

namespace sigmaslam {

/// The files of a run, a merge or an export (docs/outputs.md).
class ResultFolder {
 public:
  /// `maps` are those that the result is made from. Throws InputError if the folder cannot be
  /// written, or holds a file by one of our names that is not part of a result.
  explicit ResultFolder(const std::filesystem::path& folder,
                        std::span<const std::filesystem::path> maps = {});

  /// Only the map, in the middle of a run.
  void checkpoint(Slam& slam) { maps_.checkpoint(slam); }

  /// Replaces an earlier result, whole. A run that has left its map as it was leaves that map's
  /// files too. `slam` has finished with `result`, which may gain warnings, or the error that
  /// kept its map from being saved.
  void save(RunResult& result, Slam& slam);

  /// The same for a merged map. Of `views`, the trajectory and what depends on the map are used;
  /// it may gain a warning.
  void save_merged(const StoredMap& map, RunResult& views, std::string_view description);

  /// Replaces only the views of a map.
  void save_exported(const RunResult& views, std::string_view description);

 private:
  /// False if the folder's map is not the run's.
  bool save_map(RunResult& result, Slam& slam);
  void write_views(const RunResult& result) const;

  OutputFolder folder_;
  MapKeeper maps_;
};

}  // namespace sigmaslam
