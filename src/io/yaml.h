#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace sigmaslam {

/// A value in a YAML or JSON file. It knows its place, so each error names file, line and field.
class YamlField {
 public:
  struct Node;

  /// Takes OpenCV's `%YAML:1.0` and tabs as well.
  static YamlField load(const std::filesystem::path& file);
  static YamlField parse(std::string text, const std::filesystem::path& file);

  [[nodiscard]] bool is_map() const;
  [[nodiscard]] bool is_list() const;

  /// Nothing if this is no map, or the key is absent or has no value.
  [[nodiscard]] std::optional<YamlField> find(std::string_view key) const;

  /// All of these throw InputError where the file has something else.
  [[nodiscard]] YamlField operator[](std::string_view key) const;
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::vector<YamlField> items() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] double number() const;

  /// A list, a list of rows, or an OpenCV matrix with its `data`, row by row.
  [[nodiscard]] std::vector<double> numbers() const;
  [[nodiscard]] std::vector<double> numbers(std::size_t count) const;

  /// "FILE, line N: FIELD `predicate`"
  [[nodiscard]] InputError error(std::string_view predicate) const;

 private:
  YamlField(std::shared_ptr<const Node> node, std::filesystem::path file, std::string name)
      : node_(std::move(node)), file_(std::move(file)), name_(std::move(name)) {}

  [[nodiscard]] std::string name_of(std::string_view key) const;

  std::shared_ptr<const Node> node_;
  std::filesystem::path file_;
  std::string name_;
};

}  // namespace sigmaslam
