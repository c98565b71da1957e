#pragma once

#include <map>
#include <vector>

#include "io/map_part.h"
#include "objects/landmark.h"

namespace sigmaslam {

/// An object as it outlasts a run. All its glimpses hang on its own keyframe.
struct StoredObject {
  ObjectLandmark landmark;
  MapObject estimate;

  /// Hangs the glimpses so, and makes the estimate from them and the evidence.
  void settle(bool confirmed) {
    landmark.shape.hang_on(landmark.anchor);
    landmark.shape.refit();
    estimate = landmark.describe(landmark.provenance);
    estimate.confirmed = confirmed;
  }
};

struct StoredObjects {
  std::vector<StoredObject> objects;   // in order of ids; dormant ones too
  std::map<RunId, std::int64_t> runs;  // how many frames of each went into them
  ObjectId next_id = 0;                // no id from here on was ever given
};

/// In the format of objects.fbs.
MapPart encode_objects(const StoredObjects& stored);

/// Throws InputError if the part is damaged, or if `poses` lacks one of its anchors.
StoredObjects decode_objects(const MapPart& part, const KeyframePoses& poses);

}  // namespace sigmaslam
