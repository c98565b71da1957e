#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "io/output_folder.h"

namespace sigmaslam::sim {

/// A folder that gets one simulated recording, whole. It replaces an earlier one, which it knows by
/// the list of files that came with it, and nothing else: a real recording has the same names.
class RecordingFolder {
 public:
  /// Throws InputError if a file that no simulation wrote is in the way.
  explicit RecordingFolder(const std::filesystem::path& folder);
  RecordingFolder(const RecordingFolder&) = delete;
  RecordingFolder& operator=(const RecordingFolder&) = delete;
  ~RecordingFolder();

  /// Puts a file aside for commit(). Threads may write different names at once.
  void write(const std::filesystem::path& name, std::string_view bytes) const;

  /// `preamble` goes at the top of the list of files.
  void commit(const std::string& preamble) const;

 private:
  void refuse_foreign_files() const;

  OutputFolder list_folder_;  // also keeps other writers out
  std::filesystem::path staging_;
};

}  // namespace sigmaslam::sim
