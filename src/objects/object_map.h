#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/skips.h"
#include "data/constraint.h"
#include "data/depth_image.h"
#include "data/frame.h"
#include "data/map_object.h"
#include "geometry/rig.h"
#include "io/map_part.h"
#include "objects/object_options.h"
#include "objects/observation.h"

namespace sigmaslam {

class Mapper;
struct StoredObjects;

/// Turns a detector's boxes and depth images into objects that hang on keyframes.
class ObjectMap {
 public:
  ObjectMap(const Rig& rig, const ObjectOptions& options);
  ObjectMap(ObjectMap&&) noexcept;
  ObjectMap& operator=(ObjectMap&&) noexcept;
  ~ObjectMap();

  /// Call it for each frame that the detector saw, also if it found nothing: that is evidence too.
  /// Boxes are in `picture`, the first camera's as it was taken; without one, objects have no
  /// thumbnails, and no looks but embeddings. `estimate` must have a pose. Gives an association
  /// for each detection, which is empty for one that was skipped.
  std::vector<Association> update(std::span<const Detection> detections, const DepthImage& depth,
                                  const Estimate& estimate, const View& picture = {});

  void move_anchors(const KeyframePoses& poses);

  /// What the updates since the last call say of the keyframes, with `objects.couple`.
  std::vector<Constraint> take_constraints();

  /// Merges a stored map's objects with ours, after moving ours to `poses`, which must list the
  /// keyframes of both. The first map that is adopted keeps its ids. `run` is the current one.
  /// Throws InputError if the part is damaged.
  void adopt(const MapPart& part, const KeyframePoses& poses, RunId run);

  /// Nothing if there was neither an update nor an adoption.
  [[nodiscard]] std::optional<MapPart> save(RunId run) const;

  /// Drops the tentative objects and makes the rest just what save() and adopt() would.
  void settle();

  /// The same, and see without_fragments(). It is for when all is known: at the end of a run or a
  /// merge.
  void weed();

  [[nodiscard]] std::vector<MapObject> confirmed() const;

  /// "detections" that are malformed, "detections_without_depth", and "object_frames" out of order.
  [[nodiscard]] const Skips& skips() const { return skips_; }

 private:
  [[nodiscard]] StoredObjects store(RunId run) const;

  RigCamera detector_;
  double max_depth_;
  std::unique_ptr<Mapper> mapper_;
  std::optional<Stamp> last_stamp_;
  Skips skips_;

  RunId run_;
  std::int64_t frames_ = 0;
  std::optional<std::map<RunId, std::int64_t>> adopted_runs_;
};

}  // namespace sigmaslam
