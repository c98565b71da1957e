#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sigmaslam {

/// A time or a duration in nanoseconds. A double cannot hold a Unix time to the nanosecond.
using Stamp = std::int64_t;

constexpr Stamp kMillisecond = 1'000'000;
constexpr Stamp kSecond = 1'000'000'000;

constexpr double to_seconds(Stamp duration) { return static_cast<double>(duration) * 1e-9; }
inline Stamp from_seconds(double seconds) { return std::llround(seconds * 1e9); }

/// Seconds with nine decimals, exactly.
std::string format_seconds(Stamp stamp);

/// Reads seconds, in plain or exponent form, to the nanosecond.
std::optional<Stamp> parse_seconds(std::string_view text);

}  // namespace sigmaslam
