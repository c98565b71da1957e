#include "io/text.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "io/files.h"

namespace sigmaslam {

std::string_view trim(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items;
  while (!text.empty()) {
    const std::string_view item = text.substr(0, text.find(','));
    if (!trim(item).empty()) items.emplace_back(trim(item));
    text.remove_prefix(std::min(item.size() + 1, text.size()));
  }
  return items;
}

std::optional<Stamp> parse_nanoseconds(std::string_view text) {
  constexpr long double kLargest = 9e18L;
  const auto whole = parse_number<Stamp>(text);
  const auto real = whole ? *whole : parse_number<long double>(text);
  if (!real || !(std::abs(*real) < kLargest) || *real != std::floor(*real)) return std::nullopt;
  return std::llround(*real);
}

std::string printable(std::string_view text) {
  const std::string quoted = fmt::format("{:?}", text);
  return quoted.substr(1, quoted.size() - 2);
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  return fmt::format("{:?}{}", text.substr(0, kLongest), text.size() > kLongest ? "..." : "");
}

bool is_utf8(std::string_view text) {
  int awaited = 0;  // continuation bytes
  for (const char c : text) {
    const int ones = std::countl_one(static_cast<unsigned char>(c));
    if ((ones == 1) != (awaited > 0) || ones > 4) return false;
    awaited = ones == 1 ? awaited - 1 : std::max(ones - 1, 0);
  }
  return awaited == 0;
}

std::string_view skip_byte_order_mark(std::string_view start, const std::filesystem::path& file) {
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    throw InputError(file, "is UTF-16 text; save it as UTF-8");
  }
  return start.substr(start.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::string read_text(const std::filesystem::path& file, std::size_t max_bytes) {
  const std::string bytes = read_file(file, max_bytes);
  std::string text;
  text.reserve(bytes.size());
  char previous = 0;
  for (const char c : skip_byte_order_mark(bytes, file)) {
    if (c != '\n' || previous != '\r') text += c == '\r' ? '\n' : c;
    previous = c;
  }
  return text;
}

}  // namespace sigmaslam
