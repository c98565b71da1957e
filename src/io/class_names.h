#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace sigmaslam {

class YamlField;

/// The names of a detector's class ids.
class ClassNames {
 public:
  /// docs/detections.md has the file's forms. Without one, the names are COCO's 80.
  explicit ClassNames(const std::filesystem::path& file = {});

  /// From a list of names, or a map from ids to names.
  static ClassNames listed_in(const YamlField& field);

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
