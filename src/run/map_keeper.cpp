#include "run/map_keeper.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "io/files.h"
#include "pipeline/slam.h"
#include "store/map_file.h"
#include "store/merge.h"

namespace sigmaslam {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPrevious = "previous.sigmap";

bool is_among(const fs::path& file, std::span<const fs::path> files) {
  std::error_code missing;
  return std::ranges::any_of(
      files, [&](const fs::path& other) { return fs::equivalent(file, other, missing); });
}

bool is_contained(const fs::path& file, const StoredMap& map) {
  try {
    return contains(map, read_map(file));
  } catch (const InputError&) {
    return false;  // a newer release may read it
  }
}

/// In one step, and without taking room where the file system has links.
void duplicate(const fs::path& file, const fs::path& target) {
  const fs::path link = target.parent_path() / ".link.sigmap.partial";
  fs::remove(link);
  std::error_code has_no_links;  // FAT, for one
  fs::create_hard_link(file, link, has_no_links);
  if (has_no_links) {
    PartialFile copy(target);
    copy.append(read_file(file));
    return copy.commit(Durability::kOnDisk);
  }
  fs::rename(link, target);
  fs::remove(link);  // if both names were one file's, renaming has left it
}

}  // namespace

MapKeeper::MapKeeper(fs::path folder, std::span<const fs::path> sources)
    : folder_(std::move(folder)),
      holds_source_(is_among(folder_ / kName, sources)),
      previous_is_source_(is_among(folder_ / kPrevious, sources)),
      holds_old_map_(fs::exists(folder_ / kName)) {
  if (fs::is_directory(folder_ / kName)) {
    throw InputError(folder_ / kName, "is a folder, but a result has a file of that name");
  }
}

fs::path MapKeeper::free_name(std::string_view stem) const {
  for (int number = 1;; ++number) {
    fs::path file = folder_ / fmt::format("{}-{}.sigmap", stem, number);
    if (!fs::exists(fs::symlink_status(file))) return file;
  }
}

void MapKeeper::set_aside() {
  const fs::path map = folder_ / kName;
  const fs::path previous = folder_ / kPrevious;
  const fs::path spare = free_name("replaced");
  if (!holds_source_ || (previous_is_source_ && !fs::equivalent(map, previous))) {
    duplicate(map, spare);
    replaced_ = spare;
    return;
  }
  if (fs::exists(previous) && !is_contained(previous, read_map(map))) {
    fs::rename(previous, spare);
    replaced_ = spare;
  }
  duplicate(map, previous);
}

void MapKeeper::save(const StoredMap& map) {
  // Not before the new one is whole: a save that fails must change nothing.
  write_map(folder_ / kName, map, [&] {
    if (holds_old_map_) set_aside();
    holds_old_map_ = false;
  });
  // A piece of track that was lost before the run relocalised is in that file alone.
  if (!unplaced_.empty() && map.runs.back().first_stamp <= unplaced_from_) {
    fs::remove(std::exchange(unplaced_, {}));
  }
}

void MapKeeper::checkpoint(Slam& slam) {
  const StoredMap map = slam.map();
  if (slam.has_map()) return save(map);
  const fs::path file = unplaced_.empty() ? free_name("unplaced") : unplaced_;
  write_map(file, map);
  unplaced_ = file;
  unplaced_from_ = map.runs.front().first_stamp;
}

std::vector<std::string> MapKeeper::finish(Slam& slam) {
  std::vector<std::string> warnings;
  if (slam.has_map()) {
    warnings = finish(slam.map());
  } else {
    checkpoint(slam);
  }
  if (unplaced_.empty()) return warnings;
  warnings.push_back(
      fmt::format("what the run has mapped by itself is in {}, in a frame of its own; `sigmaslam "
                  "merge` can join it to the map once another run overlaps both",
                  unplaced_.filename().string()));
  return warnings;
}

std::vector<std::string> MapKeeper::finish(const StoredMap& map) {
  save(map);
  if (replaced_.empty()) return {};
  if (is_contained(replaced_, map)) {
    fs::remove(replaced_);
    return {};
  }
  return {
      fmt::format("the folder held a map with runs that the new one lacks; it is kept as {} until "
                  "you delete it",
                  replaced_.filename().string())};
}

}  // namespace sigmaslam
