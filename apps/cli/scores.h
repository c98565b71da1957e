#pragma once

#include <fmt/ranges.h>

#include <cmath>
#include <string>
#include <vector>

namespace sigmaslam::cli {

/// One figure of `sigmaslam eval`. The key is in snake case and ends in the unit.
struct Score {
  std::string key;
  double value = 0;
};

/// One `key value` line for each score, or one JSON object.
inline void print_scores(const std::vector<Score>& scores, bool json) {
  std::vector<std::string> lines;
  for (const auto& [key, value] : scores) {
    if (!json) {
      lines.push_back(fmt::format("{:<28} {:.6g}", key, value));
    } else if (std::isfinite(value)) {
      lines.push_back(fmt::format("\"{}\": {}", key, value));
    } else {
      lines.push_back(fmt::format("\"{}\": null", key));
    }
  }
  if (json) {
    fmt::println("{{{}}}", fmt::join(lines, ", "));
  } else {
    fmt::println("{}", fmt::join(lines, "\n"));
  }
}

}  // namespace sigmaslam::cli
