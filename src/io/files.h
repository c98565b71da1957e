#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sigmaslam {

/// A regular file, open for reading at any offset from any thread. Errors are InputError.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// `count` bytes from `offset`, or as many of them as the file has.
  [[nodiscard]] std::string read(std::uint64_t offset, std::size_t count) const;

  /// Gives how many bytes it got.
  std::size_t read(std::uint64_t offset, std::span<char> into) const;

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
};

/// The whole file. Throws InputError if it is missing, unreadable or larger than `max_bytes`.
std::string read_file(const std::filesystem::path& file,
                      std::size_t max_bytes = std::numeric_limits<std::size_t>::max());

/// What a folder holds, sorted by name with numbers in their order: cam2 before cam10. Hidden files
/// are left out. Empty if there is no such folder.
std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder);

/// The folder's entry of that name in any case of letters, if it has one.
std::optional<std::filesystem::path> find_entry(const std::filesystem::path& folder,
                                                std::string_view name);

enum class Durability {
  kCached,  // it survives a kill
  kOnDisk,  // and a power cut
};

/// A hidden file that takes the place of another in one step, or else goes away. Throws InputError
/// for a place that cannot be written, and std::system_error for a full disk.
class PartialFile {
 public:
  explicit PartialFile(std::filesystem::path target);
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  ~PartialFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  void append(std::string_view bytes) const;
  void commit(Durability durability);

  /// Throws for an errno other than 0.
  void check(int error) const;

 private:
  std::filesystem::path target_;
  std::filesystem::path path_;
  int descriptor_ = -1;
};

/// Replaces the file in one step, so that nobody ever sees part of it. Its folder must exist.
/// Throws InputError for a place that cannot be written, and std::system_error for a full disk.
void write_file(const std::filesystem::path& file, std::string_view bytes);

}  // namespace sigmaslam
