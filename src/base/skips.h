#pragma once

#include <cstddef>
#include <map>
#include <string>

namespace sigmaslam {

/// Counts the pieces of input that were bad and were left out, for the summary and the report.
class Skips {
 public:
  struct Tally {
    std::size_t count = 0;
    std::string first;  // the file and the cause of the first one
  };

  /// `kind` is a key of summary.json, such as "frames" or "imu_samples".
  void add(const std::string& kind, const std::string& cause) {
    Tally& tally = tallies_[kind];
    if (tally.count++ == 0) tally.first = cause;
  }

  void merge(const Skips& other) {
    for (const auto& [kind, theirs] : other.tallies_) {
      Tally& tally = tallies_[kind];
      if (tally.count == 0) tally.first = theirs.first;
      tally.count += theirs.count;
    }
  }

  [[nodiscard]] std::size_t count(const std::string& kind) const {
    const auto found = tallies_.find(kind);
    return found == tallies_.end() ? 0 : found->second.count;
  }

  [[nodiscard]] const std::map<std::string, Tally>& tallies() const { return tallies_; }

 private:
  std::map<std::string, Tally> tallies_;
};

}  // namespace sigmaslam
