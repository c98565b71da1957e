#include "io/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "base/error.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

std::string describe(int error) { return std::generic_category().message(error); }

/// Gives errno, or 0. Some file systems report a full disk only when the file is closed.
int write_and_close(int descriptor, std::string_view bytes) {
  int error = 0;
  while (!bytes.empty() && error == 0) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  if (::close(descriptor) != 0 && error == 0) error = errno;
  return error;
}

}  // namespace

InputFile::InputFile(std::filesystem::path path)
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    : path_(std::move(path)),
      descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) throw InputError(path_, "cannot be read: " + describe(errno));
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    ::close(descriptor_);
    throw InputError(path_,
                     S_ISDIR(status.st_mode) ? "is a folder, not a file" : "is not a regular file");
  }
  size_ = status.st_size;
}

InputFile::~InputFile() { ::close(descriptor_); }

std::string InputFile::read(std::uint64_t offset, std::size_t count) const {
  std::string bytes(std::min<std::uint64_t>(count, size_ - std::min(offset, size_)), '\0');
  bytes.resize(read(offset, bytes));
  return bytes;
}

std::size_t InputFile::read(std::uint64_t offset, std::span<char> into) const {
  std::size_t done = 0;
  while (done < into.size()) {
    const ssize_t got =
        ::pread(descriptor_, &into[done], into.size() - done, static_cast<off_t>(offset + done));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw InputError(path_, "cannot be read: " + describe(errno));
    done += std::max<ssize_t>(got, 0);
  }
  return done;
}

std::string read_file(const std::filesystem::path& file, std::size_t max_bytes) {
  const InputFile input(file);
  if (input.size() > max_bytes) {
    throw InputError(file, fmt::format("has {} bytes; the limit for such a file is {}",
                                       input.size(), max_bytes));
  }
  return input.read(0, input.size());
}

std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> entries;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (!entry.path().filename().native().starts_with('.')) entries.push_back(entry.path());
  }
  if (error == std::errc::permission_denied) {
    throw InputError(folder, "cannot be read: " + error.message());
  }
  std::ranges::sort(
      entries, [](const auto& a, const auto& b) { return ::strverscmp(a.c_str(), b.c_str()) < 0; });
  return entries;
}

std::optional<std::filesystem::path> find_entry(const std::filesystem::path& folder,
                                                std::string_view name) {
  std::error_code error;
  if (std::filesystem::exists(folder / name, error)) return folder / name;
  for (const auto& entry : list_folder(folder)) {
    if (lower_case(entry.filename().native()) == lower_case(name)) return entry;
  }
  return std::nullopt;
}

void write_file(const std::filesystem::path& file, std::string_view bytes) {
  const std::filesystem::path partial =
      file.parent_path() / fmt::format(".{}.partial", file.filename().string());
  const int descriptor = ::open(partial.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  int error = descriptor < 0 ? errno : write_and_close(descriptor, bytes);
  if (error == 0 && ::rename(partial.c_str(), file.c_str()) != 0) error = errno;
  if (error == 0) return;

  ::unlink(partial.c_str());
  if (error == ENOSPC || error == EDQUOT || error == EFBIG || error == EIO) {
    throw std::system_error(error, std::generic_category(), file.string() + ": cannot be written");
  }
  throw InputError(file, "cannot be written: " + describe(error));
}

}  // namespace sigmaslam
