#pragma once

#include <optional>
#include <set>

#include "objects/track_table.h"

namespace sigmaslam {

/// Notices that an object which has gone from its place is one that was found in another since.
class Reidentification {
 public:
  struct Pair {
    Track* gone = nullptr;
    Track* found = nullptr;
  };

  /// Call it after each review of a track, and for each one that is loaded.
  void note(const Track& track, bool was_confirmed);

  /// The next pair among the tracks that have gone or been confirmed since the last call.
  std::optional<Pair> next(TrackTable& tracks);

 private:
  std::set<ObjectId> gone_;
  std::set<ObjectId> news_;
};

}  // namespace sigmaslam
