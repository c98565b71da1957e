#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace sigmaslam {

/// The names of a detector's class ids.
class ClassNames {
 public:
  /// A file has one name a line, the first for id 0. Without one, the names are COCO's 80.
  explicit ClassNames(const std::filesystem::path& file = {});

  /// An id whose name is empty or "N/A" is unused.
  static ClassNames of(std::vector<std::string> names);

  /// The same 80 under the ids of COCO's own files, which run from 1 to 90 with gaps.
  static ClassNames coco_categories();

  [[nodiscard]] std::optional<std::string> name(std::int64_t id) const;
  [[nodiscard]] std::size_t size() const { return names_.size(); }

 private:
  std::vector<std::string> names_;
};

}  // namespace sigmaslam
