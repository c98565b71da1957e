#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "data/estimate.h"

namespace sigmaslam {

/// Names the measurements of one recording: a hash of its first tracked frame. So a checkpoint, the
/// finished map and a second run of the same recording share it, and must not count twice.
using RunId = std::uint64_t;

/// Bytes that are kept compressed and checksummed, in memory or in a map file. Copies are cheap,
/// and any thread may read them.
class Blob {
 public:
  Blob() : Blob(std::string_view()) {}
  explicit Blob(std::string_view bytes);

  /// `packed` gives one zstd frame, each time that the blob is read.
  explicit Blob(std::function<std::string()> packed) : packed_(std::move(packed)) {}

  /// Throws InputError if they are damaged.
  [[nodiscard]] std::string bytes() const;
  [[nodiscard]] std::string packed() const { return packed_(); }

 private:
  std::function<std::string()> packed_;
};

/// A submap, or the objects, as a map file holds them. Maps renumber their keyframes, so the bytes
/// name a keyframe only by its index in `anchors`, and hold geometry only relative to keyframes.
struct MapPart {
  std::vector<KeyframeId> anchors;
  std::string head;  // read when the map is opened
  Blob body;         // read on demand
};

}  // namespace sigmaslam
