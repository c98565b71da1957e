#include "io/output_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "io/files.h"

namespace sigmaslam {

namespace fs = std::filesystem;

OutputFolder::OutputFolder(fs::path folder, std::vector<std::string> our_names)
    : folder_(std::move(folder)),
      staging_(folder_ / ".sigmaslam-staging"),
      our_names_(std::move(our_names)) {
  std::error_code error;
  for (fs::path new_one = folder_;
       !new_one.empty() && fs::symlink_status(new_one, error).type() == fs::file_type::not_found;
       new_one = new_one.parent_path()) {
    made_.push_back(new_one);
  }
  fs::create_directories(folder_, error);
  if (error) throw InputError(folder_, "cannot be made into a folder: " + error.message());
  for (const std::string& name : our_names_) {
    if (fs::is_directory(fs::symlink_status(folder_ / name, error))) {
      throw InputError(folder_ / name, "is a folder, but a result has a file of that name");
    }
  }

  // The kernel frees the lock however the process ends. Some network file systems have none.
  lock_ = ::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (::flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    ::close(lock_);
    throw InputError(folder_, "another run is writing to this folder");
  }
  fs::remove_all(staging_, error);  // what a killed run left
  fs::create_directory(staging_, error);
  if (error) {
    ::close(lock_);
    throw InputError(folder_, "cannot be written: " + error.message());
  }
  fs::remove(staging_, error);
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  fs::remove_all(staging_, ignored);
  for (const fs::path& folder : made_) ::rmdir(folder.c_str());
  ::close(lock_);
}

void OutputFolder::write(const std::string& name, std::string_view bytes) const {
  if (std::ranges::find(our_names_, name) == our_names_.end()) {
    throw std::logic_error(name + " is not among the output folder's names");
  }
  fs::create_directory(staging_);
  write_file(staging_ / name, bytes);

  // After a power cut a name must not be there without its content.
  const int descriptor = ::open((staging_ / name).c_str(), O_RDONLY | O_CLOEXEC);
  ::fdatasync(descriptor);
  ::close(descriptor);
}

void OutputFolder::commit(std::span<const std::string> spared) const {
  // Renaming takes microseconds where deleting a large file does not.
  const fs::path old = staging_ / ".old";
  fs::create_directories(old);
  for (const std::string& name : our_names_) {
    if (std::ranges::count(spared, name) > 0) continue;
    if (fs::exists(fs::symlink_status(folder_ / name))) fs::rename(folder_ / name, old / name);
  }
  for (const std::string& name : our_names_) {
    if (fs::exists(staging_ / name)) fs::rename(staging_ / name, folder_ / name);
  }
  fs::remove_all(staging_);
}

}  // namespace sigmaslam
