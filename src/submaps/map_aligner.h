#pragma once

#include <map>

#include "data/constraint.h"
#include "submaps/occupancy_factor.h"
#include "submaps/submap_set.h"

namespace sigmaslam {

/// Couples the submaps to the estimator: pairs them by the landmarks that they share, and turns
/// frame-to-map and map-to-map factors into constraints.
class MapAligner {
 public:
  enum class Depth { kSensor, kStereo };

  explicit MapAligner(Depth depth);

  /// Takes note of new keyframes, and of where the old ones now are.
  void follow(std::span<const KeyframeRecord> keyframes, const KeyframePoses& poses);

  /// Before the frame enters `map`: gives the body's pose where it fits the submap being filled.
  /// The depth must owe nothing to poses. Only a keyframe gives constraints.
  Pose align_frame(const SubmapSet& map, const DepthImage& depth, const Estimate& estimate,
                   bool is_keyframe);

  /// After a frame has started a submap: aligns the one before to its partner.
  void start_submap(const SubmapSet& map, const Estimate& estimate);

  std::vector<Constraint> take_constraints() { return std::exchange(constraints_, {}); }

 private:
  /// What is known of the submap being filled.
  struct Filling {
    KeyframeId anchor = 0;
    Estimate last;                             // frame, as the estimator has it
    Pose volume_from_last;                     // and where it went
    std::optional<KeyframeLink> on_reference;  // the anchor, by the map, from a recent keyframe
    std::map<KeyframeId, int> shared;          // landmarks, with each older submap
  };

  void note_landmarks();

  /// The oldest submap that shares enough landmarks with the one being filled, or null.
  [[nodiscard]] const Submap* partner(const SubmapSet& map) const;

  /// Adds the factor between `partner` and points, in a frame that is fixed to `keyframe`.
  void align_to(const Submap& partner, std::span<const SurfacePoint> points,
                const Pose& world_from_points, std::size_t max_points, KeyframeId keyframe,
                const Pose& points_from_keyframe);

  double independent_points_;
  std::map<KeyframeId, ankerl::unordered_dense::set<LandmarkId>> landmarks_;  // by submap anchor
  std::vector<LandmarkId> in_view_;  // of the newest keyframe
  std::optional<Filling> filling_;
  std::vector<Constraint> constraints_;
};

}  // namespace sigmaslam
