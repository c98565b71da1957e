#include "submaps/page_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

namespace sigmaslam {

std::unique_ptr<PageFile> PageFile::create(std::size_t bytes) {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / "sigmaslam-XXXXXX";
  const int file = error ? -1 : mkostemp(name.data(), O_CLOEXEC);
  if (file < 0) return nullptr;
  unlink(name.c_str());
  // Without the room reserved now, a full disk would be a signal at some later write.
  void* address = posix_fallocate(file, 0, static_cast<off_t>(bytes)) == 0
                      ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                      : MAP_FAILED;
  close(file);
  if (address == MAP_FAILED) return nullptr;
  return std::make_unique<PageFile>(std::span(static_cast<std::byte*>(address), bytes));
}

PageFile::~PageFile() { munmap(mapping_.data(), mapping_.size()); }

void PageFile::evict() const { madvise(mapping_.data(), mapping_.size(), MADV_DONTNEED); }

}  // namespace sigmaslam
