#include "places/glancer.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace sigmaslam {

Glancer::Glancer(const Rig& rig) {
  std::vector<Camera> lenses;
  for (const RigCamera& camera : rig.cameras) {
    Pinhole grid = camera.model.intrinsics();
    int& halvings = halvings_.emplace_back(0);
    for (; grid.width * grid.height > kMostPixels; ++halvings) {
      grid = {(grid.width + 1) / 2, (grid.height + 1) / 2, grid.fx / 2,
              grid.fy / 2,          grid.cx / 2,           grid.cy / 2};
    }
    lenses.emplace_back(grid, camera.model.lens(), camera.model.coefficients());
  }
  lenses_ = std::make_shared<const std::vector<Camera>>(std::move(lenses));
  if (const auto pair = find_stereo_pair(rig)) {
    second_of_pair_ = std::max(pair->first, pair->second);
  }
}

Glance Glancer::glance_at(const KeyframeRecord& record, const Frame& frame) const {
  Glance glance{lenses_, record.body_from_cameras, std::vector<cv::Mat1b>(frame.views.size())};
  for (int camera = 0; camera < std::ssize(frame.views); ++camera) {
    if (camera == second_of_pair_) continue;
    cv::Mat1b& picture = glance.pictures[camera] = frame.views[camera].grey;
    for (int i = 0; i < halvings_[camera]; ++i) cv::pyrDown(cv::Mat1b(picture), picture);
  }
  return glance;
}

Place::Point with_range(Place::Point point, const MapPoint& landmark, const Vec3& centre) {
  const double nearer = 1 / landmark.point.seen_from(centre).norm();
  point.inverse_range = static_cast<float>(nearer * landmark.point.inverse_distance);
  point.variance = static_cast<float>(std::pow(nearer, 4) * landmark.covariance(2, 2));
  return point;
}

std::vector<Place::Point> Glancer::usable_points(const KeyframeRecord& record) const {
  constexpr float kLargestRelativeSigma = 0.15;
  constexpr float kHarmlessSigma = 0.01;  // 1 / m: a metre's move errs by this angle
  std::vector<Place::Point> points;
  for (const auto& [landmark, camera, full_pixel] : record.points) {
    const Eigen::Vector2f pixel = (std::ldexp(1.0, -halvings_[camera]) * full_pixel).cast<float>();
    const Camera& model = (*lenses_)[camera];
    if (camera == second_of_pair_ || !model.contains(pixel.cast<double>()) ||
        !model.unproject(pixel.cast<double>())) {
      continue;
    }
    const Place::Point point =
        with_range({landmark.id, camera, pixel}, landmark,
                   record.odom_from_body * record.body_from_cameras[camera].translation());
    if (std::sqrt(point.variance) <
        std::max(kHarmlessSigma, kLargestRelativeSigma * point.inverse_range)) {
      points.push_back(point);
    }
  }
  return points;
}

std::vector<Sighting> Glancer::in_whole_pictures(std::vector<Sighting> sightings) const {
  for (Sighting& sighting : sightings) {
    const double scale = std::ldexp(1.0, halvings_[sighting.measurement.camera]);
    sighting.measurement.value *= scale;
    sighting.measurement.whitener /= scale;
  }
  return sightings;
}

}  // namespace sigmaslam
