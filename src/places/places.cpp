#include "places/places.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <ranges>

#include "places/verification.h"

namespace sigmaslam {
namespace {

/// Whether descriptors made at one scale serve at the other.
bool is_like(double scale, double other) {
  constexpr double kLargestRatio = 1.2;
  return std::max(scale / other, other / scale) < kLargestRatio;
}

double support(const Recognition& found) {
  return static_cast<double>(found.match.sightings.size());
}

/// A poster that hangs in two rooms passes as a loop's match, but not this.
bool is_clear(const Recognition& found) {
  constexpr double kFewestSightings = 30;
  constexpr double kLeastShareFound = 0.4;
  return support(found) >= std::max(kFewestSightings, kLeastShareFound * found.match.in_view);
}

/// Adds the corners of one camera's picture, as a lens `zoom` times as long would show them.
void add_features(const Glance& glance, int camera, double zoom, std::vector<Feature>& features) {
  // More corners than the odometry keeps, since it would not choose the same ones twice.
  constexpr int kCorners = 500;
  constexpr double kLeastQuality = 0.0005;  // of the strongest corner
  constexpr double kSpacing = 4;            // px
  constexpr std::array kScales{0.85, 1.18};
  cv::Mat1b picture = glance.pictures[camera];
  if (zoom != 1) {
    cv::resize(cv::Mat1b(picture), picture, {}, zoom, zoom,
               zoom < 1 ? cv::INTER_AREA : cv::INTER_LINEAR);
  }
  std::vector<cv::Point2f> corners;
  cv::goodFeaturesToTrack(picture, corners, kCorners, kLeastQuality, kSpacing);
  const Describer describer(picture);
  for (const cv::Point2f& corner : corners) {
    const Vec2 zoomed(corner.x, corner.y);
    const Vec2 pixel = (zoomed.array() + 0.5) / zoom - 0.5;
    if (!(*glance.lenses)[camera].unproject(pixel)) continue;
    for (const double scale : kScales) {
      features.push_back({describer.describe(zoomed, scale), camera, pixel});
    }
  }
}

}  // namespace

void Places::add(Place place) {
  for (const Place::Point& point : place.points) {
    index_.add(point.descriptor);
    place_of_entry_.push_back(static_cast<int>(places_.size()));
  }
  for (std::size_t camera = 0; camera < place.pictures.size(); ++camera) {
    const double focal = (*place.lenses)[camera].intrinsics().fx;
    if (place.pictures[camera] &&
        std::ranges::none_of(focal_lengths_, [&](double known) { return is_like(known, focal); })) {
      focal_lengths_.push_back(focal);
    }
  }
  places_.push_back(std::move(place));
}

std::vector<Feature> Places::features_of(const Glance& glance) const {
  constexpr double kLargestZoom = 2.5;  // beyond it, patches cannot be compared
  std::vector<Feature> features;
  for (int camera = 0; camera < std::ssize(glance.pictures); ++camera) {
    if (glance.pictures[camera].empty()) continue;
    std::vector<double> zooms;
    for (const double focal : focal_lengths_) {
      double zoom = focal / (*glance.lenses)[camera].intrinsics().fx;
      zoom = is_like(zoom, 1) ? 1 : std::clamp(zoom, 1 / kLargestZoom, kLargestZoom);
      if (std::ranges::count(zooms, zoom) == 0) zooms.push_back(zoom);
    }
    for (const double zoom : zooms) add_features(glance, camera, zoom, features);
  }
  return features;
}

std::vector<const Place*> Places::candidates(std::span<const Feature> features,
                                             const std::vector<bool>& is_wanted,
                                             const Retrieval& retrieval) const {
  constexpr int kNearlyAsGood = 6;  // bits: several places may hold one landmark

  // A landmark votes once, or a repeating texture would elect any place that has a bit of it.
  std::vector<int> voters;
  std::vector<DescriptorIndex::Hit> hits;
  for (const Feature& feature : features) {
    index_.search(feature.descriptor, retrieval.largest_distance, hits);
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
  while (best.size() < std::min(retrieval.most, votes.size())) {
    const auto leader = std::ranges::max_element(votes);
    if (std::exchange(*leader, 0) < retrieval.fewest_votes) break;
    best.push_back(&places_[leader - votes.begin()]);
  }
  return best;
}

std::optional<Recognition> Places::find_near(const Glance& glance, const Pose& map_from_body,
                                             const KeyframePoses& poses) const {
  constexpr double kNear = 5;  // m
  constexpr double kFewestExpected = 15;
  constexpr std::size_t kMostTries = 2;
  std::multimap<double, const Place*, std::greater<>> best;
  for (const Place& place : places_) {
    const auto pose = poses.find(place.keyframe);
    if (pose == poses.end() ||
        (pose->second.translation() - map_from_body.translation()).norm() > kNear) {
      continue;
    }
    const double expected =
        expected_sightings(place, glance, pose->second.inverse() * map_from_body);
    if (expected >= kFewestExpected) best.emplace(expected, &place);
  }
  for (const auto& [expected, place] : best | std::views::take(kMostTries)) {
    auto match = verify_place(*place, glance, poses.at(place->keyframe).inverse() * map_from_body);
    if (!match) continue;
    if (Recognition found{place, std::move(*match)}; is_clear(found)) return found;
  }
  return std::nullopt;
}

std::optional<Recognition> Places::recognise(const Glance& glance,
                                             std::span<const Feature> features,
                                             const KeyframePoses& poses,
                                             const std::optional<Pose>& guess) const {
  constexpr Retrieval kThorough{.most = 8, .fewest_votes = 5, .largest_distance = 58};
  constexpr double kRivalShare = 0.5;  // of the best match's sightings
  constexpr double kApartShift = 1;    // m
  constexpr double kApartTurn = 0.3;   // rad
  std::vector<bool> is_wanted;
  is_wanted.reserve(places_.size());
  for (const Place& place : places_) is_wanted.push_back(poses.contains(place.keyframe));
  std::vector<Recognition> found;
  for (const Place* place : candidates(features, is_wanted, kThorough)) {
    if (auto match = verify_place(*place, glance, features)) found.push_back({place, *match});
  }
  if (auto near = guess ? find_near(glance, *guess, poses) : std::nullopt) found.push_back(*near);
  if (found.empty()) return std::nullopt;

  const Recognition& best = *std::ranges::max_element(found, {}, support);
  const bool has_rival = std::ranges::any_of(found, [&](const Recognition& other) {
    const Vec6 apart = difference(other.map_from_body(poses), best.map_from_body(poses));
    return support(other) > kRivalShare * support(best) &&
           (apart.head<3>().norm() > kApartShift || apart.tail<3>().norm() > kApartTurn);
  });
  return is_clear(best) && !has_rival ? std::optional(best) : std::nullopt;
}

}  // namespace sigmaslam
