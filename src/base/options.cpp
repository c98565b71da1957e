#include "base/options.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"

namespace sigmaslam {
namespace {

using Option = OptionTable::Option;

bool assign(const Option& /*option*/, bool* field, std::string_view text) {
  if (text != "true" && text != "false") return false;
  *field = text == "true";
  return true;
}

bool assign(const Option& option, std::string* field, std::string_view text) {
  const auto& choices = option.choices;
  if (!choices.empty() && std::ranges::find(choices, text) == choices.end()) return false;
  *field = text;
  return true;
}

template <class Number>
bool assign(const Option& option, Number* field, std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return false;
  if (!(value >= option.range.low && value <= option.range.high)) return false;
  *field = value;
  return true;
}

}  // namespace

std::string Option::value() const {
  return std::visit([](const auto* bound) { return fmt::format("{}", *bound); }, field);
}

std::string Option::allowed() const {
  if (std::holds_alternative<bool*>(field)) return "true or false";
  if (!choices.empty()) return fmt::format("{}", fmt::join(choices, ", "));
  if (std::holds_alternative<std::string*>(field)) return "any text";
  return fmt::format("{}{} to {}", std::holds_alternative<int*>(field) ? "whole, " : "", range.low,
                     range.high);
}

void OptionTable::push(std::string_view name, Option option) {
  option.key = fmt::format("{}.{}", section_, name);
  options_.push_back(std::move(option));
}

void OptionTable::add(std::string_view name, bool& field, std::string_view meaning) {
  push(name, {.field = &field, .meaning = std::string(meaning)});
}

void OptionTable::add(std::string_view name, int& field, Range range, std::string_view unit,
                      std::string_view meaning) {
  push(name, {{}, &field, std::string(unit), std::string(meaning), range});
}

void OptionTable::add(std::string_view name, double& field, Range range, std::string_view unit,
                      std::string_view meaning) {
  push(name, {{}, &field, std::string(unit), std::string(meaning), range});
}

void OptionTable::add(std::string_view name, std::string& field, std::vector<std::string> choices,
                      std::string_view meaning) {
  push(name, {.field = &field, .meaning = std::string(meaning), .choices = std::move(choices)});
}

void OptionTable::set(std::string_view key, std::string_view value) const {
  const auto option = std::ranges::find(options_, key, &Option::key);
  if (option == options_.end()) {
    throw InputError(fmt::format("there is no option '{}'; `sigmaslam options` lists them", key));
  }
  if (!std::visit([&](auto* field) { return assign(*option, field, value); }, option->field)) {
    throw InputError(
        fmt::format("option {} cannot be '{}' (allowed: {})", key, value, option->allowed()));
  }
}

void OptionTable::set(std::string_view assignment) const {
  const std::size_t sign = assignment.find('=');
  if (sign == std::string_view::npos) {
    throw InputError(fmt::format("the setting '{}' must have the form KEY=VALUE", assignment));
  }
  set(assignment.substr(0, sign), assignment.substr(sign + 1));
}

}  // namespace sigmaslam
