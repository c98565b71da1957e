#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "data/trajectory.h"

namespace sigmaslam {

class Slam;
struct StoredMap;

/// The map files of a result folder (docs/maps.md). `map.sigmap` is only ever replaced in one step,
/// by a map that is on the disk whole, and a map is only deleted once another holds all its runs.
class MapKeeper {
 public:
  static constexpr const char* kName = "map.sigmap";

  /// `sources` are the maps that the result is made from.
  MapKeeper(std::filesystem::path folder, std::span<const std::filesystem::path> sources);

  /// Whether the folder's map is among the sources.
  [[nodiscard]] bool holds_source() const { return holds_source_; }

  /// A run that has not relocalised gets a file of its own.
  void checkpoint(Slam& slam);

  /// The last save. Gives a warning for each file that it leaves beside the map.
  std::vector<std::string> finish(Slam& slam);
  std::vector<std::string> finish(const StoredMap& map);

 private:
  void save(const StoredMap& map);
  void set_aside();

  /// The first `STEM-N.sigmap` that is free.
  [[nodiscard]] std::filesystem::path free_name(std::string_view stem) const;

  std::filesystem::path folder_;
  bool holds_source_ = false;
  bool previous_is_source_ = false;
  bool holds_old_map_ = false;      // under no other name
  std::filesystem::path replaced_;  // where an old map has gone
  std::filesystem::path unplaced_;  // the one that this run has written
  Stamp unplaced_from_ = 0;
};

}  // namespace sigmaslam
