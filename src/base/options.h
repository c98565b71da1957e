#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace sigmaslam {

/// Binds names to the fields of options structs. A struct gives each default in its field's
/// initialiser and the rest in `void declare(OptionTable&)`. Config files, `--set`, the help and
/// docs/configuration.md all come from here. The structs must outlive the table.
class OptionTable {
 public:
  struct Range {
    double low = 0;
    double high = 0;
  };

  struct Option {
    std::string key;  // "section.name"
    std::variant<bool*, int*, double*, std::string*> field;
    std::string unit;
    std::string meaning;
    Range range;
    std::vector<std::string> choices;

    [[nodiscard]] std::string value() const;
    [[nodiscard]] std::string allowed() const;
  };

  template <class Options>
  void add_section(std::string_view name, Options& options) {
    section_ = name;
    options.declare(*this);
  }

  void add(std::string_view name, bool& field, std::string_view meaning);
  void add(std::string_view name, int& field, Range range, std::string_view unit,
           std::string_view meaning);
  void add(std::string_view name, double& field, Range range, std::string_view unit,
           std::string_view meaning);
  /// Without `choices`, any text is allowed.
  void add(std::string_view name, std::string& field, std::vector<std::string> choices,
           std::string_view meaning);

  /// Throws InputError for an unknown key or a value that is not allowed.
  void set(std::string_view key, std::string_view value) const;

  /// The same, from "KEY=VALUE".
  void set(std::string_view assignment) const;

  [[nodiscard]] const std::vector<Option>& options() const { return options_; }

 private:
  void push(std::string_view name, Option option);

  std::string section_;
  std::vector<Option> options_;
};

}  // namespace sigmaslam
