#include "run/map_keeper.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "pipeline/slam.h"
#include "store/map_file.h"

namespace sigmaslam {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPrevious = "previous.sigmap";

bool is_among(const fs::path& file, std::span<const fs::path> files) {
  std::error_code missing;
  return std::ranges::any_of(
      files, [&](const fs::path& other) { return fs::equivalent(file, other, missing); });
}

bool is_of_one_run(const fs::path& file) {
  try {
    return read_map(file).runs.size() == 1;
  } catch (const InputError&) {
    return false;  // a newer release may read it
  }
}

}  // namespace

MapKeeper::MapKeeper(fs::path folder, std::span<const fs::path> sources, bool holds_result)
    : folder_(std::move(folder)), holds_source_(is_among(folder_ / kName, sources)) {
  if (fs::is_directory(folder_ / kName)) {
    throw InputError(folder_ / kName, "is a folder, but a result has a file of that name");
  }
  if (!fs::exists(folder_ / kName)) return;
  is_precious_ = holds_source_ || !holds_result || !is_of_one_run(folder_ / kName);
  // An earlier previous.sigmap only gives way to one as hard to make again.
  wants_set_aside_ = is_precious_ ? holds_source_ || !is_among(folder_ / kPrevious, sources)
                                  : !fs::exists(folder_ / kPrevious);
}

void MapKeeper::set_aside() {
  if (!wants_set_aside_ || is_set_aside_) return;
  const fs::path partial = folder_ / ".previous.sigmap.partial";
  fs::remove(partial);
  std::error_code has_no_links;  // FAT, for one
  fs::create_hard_link(folder_ / kName, partial, has_no_links);
  if (has_no_links) fs::copy_file(folder_ / kName, partial);
  fs::rename(partial, folder_ / kPrevious);
  fs::remove(partial);  // if both names were one file's, renaming has left it
  is_set_aside_ = true;
}

void MapKeeper::save(const StoredMap& map) {
  set_aside();
  write_map(folder_ / kName, map);
}

fs::path MapKeeper::save(Slam& slam) {
  const StoredMap map = slam.map();
  if (!slam.has_map()) {
    unplaced_ = folder_ / fmt::format("unplaced-{:016x}.sigmap", map.runs.front().id);
    write_map(unplaced_, map);
    return unplaced_;
  }
  save(map);
  if (!unplaced_.empty()) fs::remove(std::exchange(unplaced_, {}));
  return folder_ / kName;
}

void MapKeeper::finish() {
  if (is_set_aside_ && !is_precious_) fs::remove(folder_ / kPrevious);
}

}  // namespace sigmaslam
