#include "loops/place_memory.h"

#include <algorithm>

namespace sigmaslam {

PlaceMemory::PlaceMemory(std::span<const Place> of_map, double spacing)
    : spacing_(spacing), marks_(of_map.size()) {
  for (const Place& place : of_map) places_.add(place);
}

bool PlaceMemory::is_new(const KeyframeRecord& record, std::span<const Place::Point> points) const {
  constexpr double kLeastNewShare = 0.4;
  const auto fresh = std::ranges::count_if(points, [&](const Place::Point& point) {
    return point.landmark >= std::ssize(is_covered_) || !is_covered_[point.landmark];
  });
  return points.size() >= Glancer::kFewestPoints && covered_.is_left_by(record, points, spacing_) &&
         static_cast<double>(fresh) > kLeastNewShare * static_cast<double>(points.size());
}

void PlaceMemory::cover(const KeyframeRecord& record, std::span<const Place::Point> points) {
  covered_ = Mark::of(record);
  for (const Place::Point& point : points) {
    if (point.landmark >= std::ssize(is_covered_)) is_covered_.resize(point.landmark + 1);
    is_covered_[point.landmark] = true;
  }
}

void PlaceMemory::remember(const KeyframeRecord& record, const Glance& glance,
                           std::vector<Place::Point> points) {
  cover(record, points);
  for (int i = 0; i < std::ssize(points); ++i) {
    points_of_.emplace(points[i].landmark, std::pair(static_cast<int>(marks_.size()), i));
  }
  marks_.push_back(Mark::of(record));
  places_.add(Place::of(record.id, glance, std::move(points)));
}

void PlaceMemory::refine(const KeyframeRecord& record, const KeyframePoses& poses) {
  const Pose record_from_poses = record.odom_from_body * poses.at(record.id).inverse();
  for (const KeyframeRecord::Point& seen : record.points) {
    const auto [first, last] = points_of_.equal_range(seen.landmark.id);
    for (auto entry = first; entry != last; ++entry) {
      const auto [index, number] = entry->second;
      const Place& place = places_.all()[index];
      Place::Point& point = places_.point(index, number);
      const Vec3 centre =
          poses.at(place.keyframe) * place.body_from_cameras[point.camera].translation();
      const Place::Point better = with_range(point, seen.landmark, record_from_poses * centre);
      if (better.variance < point.variance && std::isfinite(better.inverse_range)) point = better;
    }
  }
}

}  // namespace sigmaslam
