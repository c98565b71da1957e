#include "io/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

std::string describe(int error) { return std::generic_category().message(error); }

int error_of(int result) { return result < 0 ? errno : 0; }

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

PartialFile::PartialFile(std::filesystem::path target)
    : target_(std::move(target)),
      path_(target_.parent_path() / fmt::format(".{}.partial", target_.filename().string())) {
  ::unlink(path_.c_str());  // what a killed run left
  descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
  check(error_of(descriptor_));
}

PartialFile::~PartialFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  ::unlink(path_.c_str());
}

void PartialFile::append(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) check(errno);
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

void PartialFile::commit(Durability durability) {
  // Some file systems report a full disk only at these two calls.
  if (durability == Durability::kOnDisk) check(error_of(::fsync(descriptor_)));
  check(error_of(::close(std::exchange(descriptor_, -1))));
  check(error_of(::rename(path_.c_str(), target_.c_str())));
  if (durability == Durability::kCached) return;
  const int folder = ::open(std::filesystem::absolute(target_).parent_path().c_str(),
                            O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  ::fsync(folder);
  ::close(folder);
}

void PartialFile::check(int error) const {
  if (error == 0) return;
  if (error == ENOSPC || error == EDQUOT || error == EFBIG || error == EIO) {
    throw std::system_error(error, std::generic_category(),
                            target_.string() + ": cannot be written");
  }
  throw InputError(target_, "cannot be written: " + describe(error));
}

void write_file(const std::filesystem::path& file, std::string_view bytes) {
  PartialFile partial(file);
  partial.append(bytes);
  partial.commit(Durability::kCached);
}

}  // namespace sigmaslam
