#pragma once

#include <charconv>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"

namespace sigmaslam {

/// Without the blanks at either end.
std::string_view trim(std::string_view text);

std::string lower_case(std::string_view text);

/// The items between commas, trimmed; empty ones are dropped.
std::vector<std::string> split_list(std::string_view text);

/// The whole of `text` as a number. A floating-point one may be NaN or infinite.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// A whole number of nanoseconds, in plain or exponent form.
std::optional<Stamp> parse_nanoseconds(std::string_view text);

/// With control characters and broken UTF-8 escaped.
std::string printable(std::string_view text);

/// A piece of a user's file for a message: in quotes, short, and safe to print.
std::string excerpt(std::string_view text);

bool is_utf8(std::string_view text);

/// Drops a UTF-8 byte-order mark. Throws InputError if the file that starts so is UTF-16.
std::string_view skip_byte_order_mark(std::string_view start, const std::filesystem::path& file);

/// A whole text file, without a byte-order mark and with "\n" for its line ends.
std::string read_text(const std::filesystem::path& file, std::size_t max_bytes);

}  // namespace sigmaslam
