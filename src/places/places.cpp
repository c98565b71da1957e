#include "places/places.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "places/verification.h"

namespace sigmaslam {

Places::Places(const Rig& rig) : shrunk_(rig) {
  constexpr int kMostPixels = 160'000;
  for (Camera& camera : shrunk_.cameras) {
    Pinhole grid = camera.intrinsics();
    int& halvings = halvings_.emplace_back(0);
    for (; grid.width * grid.height > kMostPixels; ++halvings) {
      grid = {(grid.width + 1) / 2, (grid.height + 1) / 2, grid.fx / 2,
              grid.fy / 2,          grid.cx / 2,           grid.cy / 2};
    }
    camera = Camera(grid, camera.lens(), camera.coefficients());
  }
  if (const auto pair = find_stereo_pair(rig)) {
    second_of_pair_ = std::max(pair->first, pair->second);
  }
}

Glance Places::glance_at(const KeyframeRecord& record, const Frame& frame) const {
  Glance glance{std::vector<cv::Mat1b>(frame.views.size()), record.body_from_cameras};
  for (int camera = 0; camera < std::ssize(frame.views); ++camera) {
    if (camera == second_of_pair_) continue;
    cv::Mat1b& picture = glance.pictures[camera] = frame.views[camera].grey;
    for (int i = 0; i < halvings_[camera]; ++i) cv::pyrDown(cv::Mat1b(picture), picture);
  }
  return glance;
}

std::vector<Place::Point> Places::usable_points(const KeyframeRecord& record) const {
  constexpr double kLargestRelativeSigma = 0.15;
  constexpr double kHarmlessSigma = 0.01;  // 1 / m: a metre's move errs by this angle
  std::vector<Place::Point> points;
  for (const auto& [landmark, camera, full_pixel] : record.points) {
    const Eigen::Vector2f pixel = (std::ldexp(1.0, -halvings_[camera]) * full_pixel).cast<float>();
    const Camera& model = shrunk_.cameras[camera];
    if (camera == second_of_pair_ || !model.contains(pixel.cast<double>()) ||
        !model.unproject(pixel.cast<double>())) {
      continue;
    }
    const Vec3 centre = record.odom_from_body * record.body_from_cameras[camera].translation();
    const double nearer = 1 / landmark.point.seen_from(centre).norm();
    const double inverse_range = nearer * landmark.point.inverse_distance;
    const double sigma = nearer * nearer * std::sqrt(landmark.covariance(2, 2));
    if (sigma < std::max(kHarmlessSigma, kLargestRelativeSigma * inverse_range)) {
      points.push_back({landmark.id, camera, pixel, static_cast<float>(inverse_range),
                        static_cast<float>(sigma * sigma)});
    }
  }
  return points;
}

void Places::add(KeyframeId keyframe, Glance glance, std::vector<Place::Point> points) {
  const int first_entry = index_.size();
  std::vector<std::optional<Describer>> describers(glance.pictures.size());
  for (const Place::Point& point : points) {
    auto& describer = describers[point.camera];
    if (!describer) describer.emplace(glance.pictures[point.camera]);
    index_.add(describer->describe(point.pixel.cast<double>(), 1));
    place_of_entry_.push_back(static_cast<int>(places_.size()));
  }
  places_.push_back({keyframe, std::move(glance), std::move(points), first_entry});
}

std::vector<Feature> Places::features_of(const Glance& glance) const {
  // More corners than the odometry keeps, since it would not choose the same ones twice.
  constexpr int kCorners = 500;
  constexpr double kLeastQuality = 0.0005;  // of the strongest corner
  constexpr double kSpacing = 4;            // px
  constexpr std::array kScales{0.85, 1.18};
  std::vector<Feature> features;
  for (int camera = 0; camera < std::ssize(glance.pictures); ++camera) {
    const cv::Mat1b& picture = glance.pictures[camera];
    if (picture.empty()) continue;
    std::vector<cv::Point2f> corners;
    cv::goodFeaturesToTrack(picture, corners, kCorners, kLeastQuality, kSpacing);
    const Describer describer(picture);
    for (const cv::Point2f& corner : corners) {
      const Vec2 pixel(corner.x, corner.y);
      if (!shrunk_.cameras[camera].unproject(pixel)) continue;
      for (const double scale : kScales) {
        features.push_back({describer.describe(pixel, scale), camera, pixel});
      }
    }
  }
  return features;
}

std::vector<const Place*> Places::candidates(std::span<const Feature> features,
                                             const std::vector<bool>& is_wanted) const {
  constexpr int kLargestDistance = 48;
  constexpr int kNearlyAsGood = 6;  // bits: several places may hold one landmark
  constexpr int kFewestVotes = 8;
  constexpr std::size_t kMostCandidates = 3;
  // A landmark votes once, or a repeating texture would elect any place that has a bit of it.
  std::vector<int> voters;
  std::vector<DescriptorIndex::Hit> hits;
  for (const Feature& feature : features) {
    index_.search(feature.descriptor, kLargestDistance, hits);
    std::erase_if(hits, [&](const auto& hit) { return !is_wanted[place_of_entry_[hit.entry]]; });
    if (hits.empty()) continue;
    const int least = std::ranges::min(hits, {}, &DescriptorIndex::Hit::distance).distance;
    for (const auto& hit : hits) {
      if (hit.distance <= least + kNearlyAsGood) voters.push_back(hit.entry);
    }
  }
  std::ranges::sort(voters);
  voters.erase(std::ranges::unique(voters).begin(), voters.end());
  std::vector<int> votes(places_.size());
  for (const int entry : voters) ++votes[place_of_entry_[entry]];

  std::vector<const Place*> best;
  while (best.size() < std::min(kMostCandidates, votes.size())) {
    const auto most = std::ranges::max_element(votes);
    if (std::exchange(*most, 0) < kFewestVotes) break;
    best.push_back(&places_[most - votes.begin()]);
  }
  return best;
}

std::optional<PlaceMatch> Places::verify(const Place& place, const Glance& glance,
                                         std::span<const Feature> features) const {
  auto match = verify_place(place, index_, glance, features, shrunk_);
  if (!match) return match;
  for (Sighting& sighting : match->sightings) {
    const double scale = std::ldexp(1.0, halvings_[sighting.measurement.camera]);
    sighting.measurement.value *= scale;
    sighting.measurement.whitener /= scale;
  }
  return match;
}

}  // namespace sigmaslam
