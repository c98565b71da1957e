#pragma once

#include <memory>
#include <memory_resource>
#include <span>

namespace sigmaslam {

/// Memory that lies in a nameless temporary file. The system reads it in where it is touched, so
/// readers need no lock and no code of their own, and nothing is left behind by a crash.
class PageFile {
 public:
  /// Null if the temporary folder has no room.
  static std::unique_ptr<PageFile> create(std::size_t bytes);

  explicit PageFile(std::span<std::byte> mapping)
      : mapping_(mapping), memory_(mapping.data(), mapping.size()) {}
  PageFile(const PageFile&) = delete;
  PageFile& operator=(const PageFile&) = delete;
  ~PageFile();

  [[nodiscard]] std::pmr::memory_resource* memory() { return &memory_; }

  /// Takes the pages out of this process's memory until they are next touched.
  void evict() const;

 private:
  std::span<std::byte> mapping_;
  std::pmr::monotonic_buffer_resource memory_;
};

}  // namespace sigmaslam
