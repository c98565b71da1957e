#pragma once

#include <map>

#include "places/glancer.h"
#include "places/places.h"

namespace sigmaslam {

/// Where the rig was when something was last done.
struct Mark {
  static constexpr int kNoPiece = -1;

  Stamp stamp = 0;
  int piece = kNoPiece;
  Pose odom_from_body;

  static Mark of(const KeyframeRecord& record) {
    return {record.stamp, record.piece, record.odom_from_body};
  }

  /// Whether the view has since moved by `spacing` radians.
  [[nodiscard]] bool is_left_by(const KeyframeRecord& record, std::span<const Place::Point> points,
                                double spacing) const {
    return piece != record.piece ||
           view_change(odom_from_body, record.odom_from_body, points) > spacing;
  }
};

/// The places of a run's map and then the run's own, and which of the run's landmarks they show.
class PlaceMemory {
 public:
  PlaceMemory(std::span<const Place> of_map, double spacing);

  [[nodiscard]] const Places& places() const { return places_; }

  /// Follows places().all(). Those of the map have no piece.
  [[nodiscard]] const std::vector<Mark>& marks() const { return marks_; }

  /// Whether the keyframe shows enough that no place does.
  [[nodiscard]] bool is_new(const KeyframeRecord& record,
                            std::span<const Place::Point> points) const;

  /// Notes that an old place shows what the keyframe does.
  void cover(const KeyframeRecord& record, std::span<const Place::Point> points);

  void remember(const KeyframeRecord& record, const Glance& glance,
                std::vector<Place::Point> points);

  /// A place is made when its landmarks are new, and the odometry learns their ranges later.
  void refine(const KeyframeRecord& record, const KeyframePoses& poses);

 private:
  double spacing_;
  Places places_;
  std::vector<Mark> marks_;
  std::vector<bool> is_covered_;                              // by landmark id
  std::multimap<LandmarkId, std::pair<int, int>> points_of_;  // a place, and one of its points
  Mark covered_;
};

}  // namespace sigmaslam
