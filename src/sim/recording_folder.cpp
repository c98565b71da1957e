#include "sim/recording_folder.h"

#include <fmt/ranges.h>

#include <array>
#include <set>

#include "io/table_reader.h"

namespace sigmaslam::sim {
namespace {

namespace fs = std::filesystem;

constexpr const char* kList = "simulation.txt";
constexpr std::string_view kSignature = "# Written by sigmaslam simulate\n";

/// All that a recording of either format has at its top.
constexpr std::array kEntries{"mav0",           "rgb",   "depth",           "rgb.txt",
                              "depth.txt",      "truth", "groundtruth.txt", "camera_info.yaml",
                              "detections.json"};

/// All that is not a folder at or under our entries, relative to `root`. Links are not followed.
std::set<std::string> files_of_recording(const fs::path& root) {
  std::set<std::string> files;
  for (const char* entry : kEntries) {
    const fs::file_status status = fs::symlink_status(root / entry);
    if (fs::is_directory(status)) {
      for (const fs::directory_entry& inner : fs::recursive_directory_iterator(root / entry)) {
        if (!fs::is_directory(inner.symlink_status()))
          files.insert(inner.path().lexically_relative(root));
      }
    } else if (fs::exists(status)) {
      files.insert(entry);
    }
  }
  return files;
}

}  // namespace

RecordingFolder::RecordingFolder(const fs::path& folder)
    : list_folder_(folder, {kList}), staging_(folder / ".sigmaslam-simulating") {
  refuse_foreign_files();
  fs::remove_all(staging_);  // what a killed run left
}

RecordingFolder::~RecordingFolder() {
  std::error_code ignored;
  fs::remove_all(staging_, ignored);
}

void RecordingFolder::refuse_foreign_files() const {
  const fs::path& root = list_folder_.path();
  std::set<std::string> foreign = files_of_recording(root);
  if (fs::exists(root / kList)) {
    if (InputFile(root / kList).read(0, kSignature.size()) != kSignature) foreign.insert(kList);
    for (TableReader list(root / kList); !foreign.contains(kList) && list.next();) {
      foreign.erase(std::string(list.row()));
    }
  }
  if (!foreign.empty()) {
    throw InputError(
        root / *foreign.begin(),
        "is in the way, and no simulation wrote it. Move it, or give --out another folder");
  }
}

void RecordingFolder::write(const fs::path& name, std::string_view bytes) const {
  fs::create_directories((staging_ / name).parent_path());
  write_file(staging_ / name, bytes);
}

void RecordingFolder::commit(const std::string& preamble) const {
  const fs::path& root = list_folder_.path();
  refuse_foreign_files();  // rendering takes a while
  list_folder_.write(kList, fmt::format("{}{}{}\n", kSignature, preamble,
                                        fmt::join(files_of_recording(staging_), "\n")));
  // In this order, the list names every file of ours at each moment.
  fs::create_directory(staging_ / "old");
  for (const char* entry : kEntries) {
    if (fs::exists(root / entry)) fs::rename(root / entry, staging_ / "old" / entry);
  }
  list_folder_.commit();
  for (const char* entry : kEntries) {
    if (fs::exists(staging_ / entry)) fs::rename(staging_ / entry, root / entry);
  }
}

}  // namespace sigmaslam::sim
