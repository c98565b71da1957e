#pragma once

#include "data/frame.h"
#include "places/place.h"

namespace sigmaslam {

/// Between one rig's keyframes and the shrunk pictures that places are made of.
class Glancer {
 public:
  static constexpr int kMostPixels = 160'000;
  static constexpr std::size_t kFewestPoints = 30;  // that make a place

  explicit Glancer(const Rig& rig);

  [[nodiscard]] Glance glance_at(const KeyframeRecord& record, const Frame& frame) const;

  /// The record's landmarks whose range is known well enough to find a pose by.
  [[nodiscard]] std::vector<Place::Point> usable_points(const KeyframeRecord& record) const;

  [[nodiscard]] std::vector<Sighting> in_whole_pictures(std::vector<Sighting> sightings) const;

 private:
  Lenses lenses_;
  std::vector<int> halvings_;          // of each camera's pictures
  std::optional<int> second_of_pair_;  // it sees what the first does
};

/// The point with the range of `landmark` from a camera at `centre`.
Place::Point with_range(Place::Point point, const MapPoint& landmark, const Vec3& centre);

}  // namespace sigmaslam
