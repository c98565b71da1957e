#include "places/place.h"

#include <numeric>

#include "base/error.h"

namespace sigmaslam {

Place Place::of(KeyframeId keyframe, const Glance& glance, std::vector<Point> points) {
  Place place{keyframe, glance.lenses, glance.body_from_cameras, {}, std::move(points)};
  for (int camera = 0; camera < std::ssize(glance.pictures); ++camera) {
    std::optional<Blob>& packed = place.pictures.emplace_back();
    if (glance.pictures[camera].empty()) continue;
    const Describer describer(glance.pictures[camera]);
    for (Point& point : place.points) {
      if (point.camera == camera)
        point.descriptor = describer.describe(point.pixel.cast<double>(), 1);
    }
    const cv::Mat1b steps = glance.pictures[camera].clone();
    std::adjacent_difference(steps.data, steps.data + steps.total(), steps.data);
    packed.emplace(std::string_view(steps.ptr<char>(), steps.total()));
  }
  return place;
}

Glance Place::glance() const {
  Glance glance{lenses, body_from_cameras, std::vector<cv::Mat1b>(pictures.size())};
  for (std::size_t camera = 0; camera < pictures.size(); ++camera) {
    if (!pictures[camera]) continue;
    const std::string steps = pictures[camera]->bytes();
    cv::Mat1b& picture = glance.pictures[camera];
    picture.create((*lenses)[camera].height(), (*lenses)[camera].width());
    if (steps.size() != picture.total()) {
      throw InputError("the map is damaged: a place's picture has the wrong size");
    }
    std::partial_sum(steps.begin(), steps.end(), picture.data);
  }
  return glance;
}

double mean_inverse_range(std::span<const Place::Point> points) {
  double mean = 0;
  for (const Place::Point& point : points) {
    mean += point.inverse_range / static_cast<double>(points.size());
  }
  return mean;
}

double view_change(const Pose& before, const Pose& now, std::span<const Place::Point> points) {
  const Vec6 moved = difference(now, before);
  return moved.head<3>().norm() * mean_inverse_range(points) + moved.tail<3>().norm();
}

}  // namespace sigmaslam
