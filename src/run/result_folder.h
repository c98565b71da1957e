#pragma once

#include <filesystem>

#include "data/run_result.h"
#include "io/output_folder.h"

namespace sigmaslam {

/// The files of a run (docs/outputs.md).
class ResultFolder {
 public:
  /// Throws InputError if the folder cannot be written, or holds a file by one of our names that is
  /// not part of a result.
  explicit ResultFolder(const std::filesystem::path& folder);

  /// Replaces an earlier result, whole.
  void save(const RunResult& result) const;

 private:
  OutputFolder folder_;
};

}  // namespace sigmaslam
