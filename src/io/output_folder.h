#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sigmaslam {

/// A folder that gets one result, whole. Until commit() an earlier result stays as it was, so an
/// input may lie in the folder. Files with other names than ours are never touched.
class OutputFolder {
 public:
  /// Makes the folder and holds it against other runs. `our_names` are all the files that a result
  /// can have. Throws InputError if it cannot be written, so that no work is done in vain.
  OutputFolder(std::filesystem::path folder, std::vector<std::string> our_names);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return folder_; }

  /// Puts a file aside for commit(). Threads may write different names at once.
  void write(const std::string& name, std::string_view bytes) const;

  /// Removes every old file of ours, and only then moves the new ones in. One that is `spared`
  /// stays unless there is a new one.
  void commit(std::span<const std::string> spared = {}) const;

 private:
  std::filesystem::path folder_;
  std::filesystem::path staging_;
  std::vector<std::filesystem::path> made_;  // the innermost first; they go if they stay empty
  std::vector<std::string> our_names_;
  int lock_ = -1;
};

}  // namespace sigmaslam
