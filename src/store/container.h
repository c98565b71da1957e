#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "io/map_part.h"

/// A map file as numbered blobs: an SQLite database with a checksum after it (docs/maps.md).
namespace sigmaslam {

constexpr std::uint32_t kMapVersion = 1;

/// Row i gets `rows[i]`. Replaces the file in one step, once the new one is on the disk. Throws
/// InputError for a place that cannot be written, and std::system_error for a full disk.
void write_container(const std::filesystem::path& file, std::span<const Blob> rows,
                     const std::function<void()>& before_replacing);

class Container {
 public:
  /// Checks the whole file. Throws InputError unless it is a sound map of a version that we know.
  explicit Container(const std::filesystem::path& file);

  /// Reads the row when it is asked to, also after this object is gone or the file was replaced.
  /// That throws InputError if the file was written over in place.
  [[nodiscard]] Blob row(std::uint64_t id) const;

 private:
  struct Reader;
  std::shared_ptr<Reader> reader_;
};

}  // namespace sigmaslam
