#pragma once

#include <algorithm>
#include <map>

#include "io/map_part.h"

namespace sigmaslam {

/// Whose images something holds: for each run, the stamp of the latest. A map that holds one image
/// of a run holds all that came before, so this tells a copy, a checkpoint and an ancestor.
struct Provenance {
  static constexpr RunId kThisRun = 0;  // it gets its name when it is saved

  void add(RunId run, Stamp stamp) {
    Stamp& known = latest.try_emplace(run, stamp).first->second;
    known = std::max(known, stamp);
  }

  void add(const Provenance& other) {
    for (const auto& [run, stamp] : other.latest) add(run, stamp);
  }

  [[nodiscard]] bool covers(const Provenance& other) const {
    return std::ranges::all_of(other.latest, [&](const auto& entry) {
      const auto found = latest.find(entry.first);
      return found != latest.end() && found->second >= entry.second;
    });
  }

  std::map<RunId, Stamp> latest;
};

}  // namespace sigmaslam
