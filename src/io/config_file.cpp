#include "io/config_file.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "io/text.h"
#include "io/yaml.h"

namespace sigmaslam {
namespace {

/// As `--set` would take it: a list with commas, and YAML's other spellings of true and false.
std::string value_text(const YamlField& field, const OptionTable::Option* option) {
  if (field.is_list()) {
    std::vector<std::string> items;
    for (const YamlField& item : field.items()) items.push_back(item.text());
    return fmt::format("{}", fmt::join(items, ","));
  }
  if (option != nullptr && std::holds_alternative<bool*>(option->field)) {
    const std::string word = lower_case(field.text());
    if (word == "true" || word == "yes" || word == "on") return "true";
    if (word == "false" || word == "no" || word == "off") return "false";
  }
  return field.text();
}

void apply(const YamlField& section, const std::string& prefix, const OptionTable& table) {
  const auto& options = table.options();
  for (const std::string& name : section.keys()) {
    const std::optional<YamlField> field = section.find(name);
    if (!field) continue;  // a section whose lines are all comments
    const std::string key = prefix + name;
    if (field->is_map()) {
      const auto inside = [&](const auto& option) { return option.key.starts_with(key + "."); };
      if (std::ranges::none_of(options, inside)) {
        throw field->error("is no section of options; `sigmaslam options` lists them");
      }
      apply(*field, key + ".", table);
      continue;
    }
    const auto option = std::ranges::find(options, key, &OptionTable::Option::key);
    const std::string value = value_text(*field, option == options.end() ? nullptr : &*option);
    try {
      table.set(key, value);
    } catch (const InputError& error) {
      throw field->error(fmt::format("is wrong: {}", error.what()));
    }
  }
}

}  // namespace

void load_config(const std::filesystem::path& file, const OptionTable& table) {
  apply(YamlField::load(file), "", table);
}

}  // namespace sigmaslam
