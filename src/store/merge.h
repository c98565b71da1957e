#pragma once

#include "store/stored_map.h"

namespace sigmaslam {

/// Maps in one frame: that of the first which no other contains.
struct JoinedMaps {
  enum class Fate {
    kJoined,
    kContained,  // another holds all of its runs
    kApart,      // it has no place in common with those that are joined
  };

  struct Source {
    Fate fate = Fate::kApart;
    std::size_t ties = 0;  // loops to the maps joined before it
    DenseParts dense;      // on the keyframes of `map`, if it is joined
  };

  StoredMap map;  // without dense parts, and not compacted
  std::vector<Source> sources;
};

/// Whether `map` holds each of the other's runs, at least as far.
bool contains(const StoredMap& map, const StoredMap& other);

/// Finds where the maps overlap, and fits their graphs together. What several have from a common
/// ancestor counts once.
JoinedMaps join_maps(std::vector<StoredMap> maps);

}  // namespace sigmaslam
