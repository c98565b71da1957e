#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace sigmaslam::test {

/// A folder of the real recordings, or an empty path where they are absent.
inline std::filesystem::path real_data(const std::string& name) {
  const char* shared = std::getenv("SIGMASLAM_SHARED");
  return shared == nullptr ? std::filesystem::path()
                           : std::filesystem::path(shared) / "data" / name;
}

#define SKIP_WITHOUT_REAL_DATA() \
  if (sigmaslam::test::real_data("").empty()) GTEST_SKIP() << "no real data"

/// An empty folder that goes away with the test.
class TempDir {
 public:
  TempDir() {
    std::string name = (std::filesystem::temp_directory_path() / "sigmaslam-XXXXXX").string();
    path_ = mkdtemp(name.data());
  }
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir() { std::filesystem::remove_all(path_); }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  std::filesystem::path write(const std::string& name, std::string_view content) const {
    std::filesystem::path file = path_ / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << content;
    return file;
  }

 private:
  std::filesystem::path path_;
};

}  // namespace sigmaslam::test
