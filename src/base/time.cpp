#include "base/time.h"

#include <fmt/format.h>

#include <charconv>
#include <cstdlib>

namespace sigmaslam {

std::string format_seconds(Stamp stamp) {
  return fmt::format("{}{}.{:09}", stamp < 0 ? "-" : "", std::abs(stamp / kSecond),
                     std::abs(stamp % kSecond));
}

std::optional<Stamp> parse_seconds(std::string_view text) {
  constexpr long double kLargestSeconds = 9e9L;  // the range of int64 nanoseconds
  long double seconds = 0;                       // at least 64 bits of mantissa on Linux
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (error != std::errc() || end != text.data() + text.size() ||
      !(std::abs(seconds) < kLargestSeconds)) {
    return std::nullopt;
  }
  return std::llround(seconds * 1e9L);
}

}  // namespace sigmaslam
