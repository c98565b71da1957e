#pragma once

#include <filesystem>
#include <span>

namespace sigmaslam {

class Slam;
struct StoredMap;

/// The map files of a result folder (docs/maps.md). `map.sigmap` is only ever replaced in one step,
/// by a map that is on the disk whole.
class MapKeeper {
 public:
  static constexpr const char* kName = "map.sigmap";

  /// `sources` are the maps that the result is made from.
  MapKeeper(std::filesystem::path folder, std::span<const std::filesystem::path> sources,
            bool holds_result);

  /// Whether the folder's map is among the sources.
  [[nodiscard]] bool holds_source() const { return holds_source_; }

  void save(const StoredMap& map);

  /// A run that has not relocalised gets a file of its own. Gives the file.
  std::filesystem::path save(Slam& slam);

  /// Once the result is whole, lets go of an earlier map that one run can make again.
  void finish();

 private:
  void set_aside();

  std::filesystem::path folder_;
  bool holds_source_ = false;
  bool is_precious_ = false;      // the map that the folder held
  bool wants_set_aside_ = false;  // that one, before it is replaced
  bool is_set_aside_ = false;
  std::filesystem::path unplaced_;  // the one that this run has written
};

}  // namespace sigmaslam
