#include "loops/loop_closer.h"

#include <algorithm>

namespace sigmaslam {
namespace {

/// About how far `points` have moved in the picture since the rig was at `before`, in radians.
double view_change(const Pose& before, const Pose& now, std::span<const Place::Point> points) {
  double inverse_range = 0;
  for (const Place::Point& point : points) {
    inverse_range += point.inverse_range / static_cast<double>(points.size());
  }
  const Vec6 moved = difference(now, before);
  return moved.head<3>().norm() * inverse_range + moved.tail<3>().norm();
}

}  // namespace

LoopCloser::LoopCloser(const Rig& rig, const LoopOptions& options)
    : options_(options),
      places_(rig),
      graph_(rig.imu.has_value()),
      correction_{.knows_gravity = rig.imu.has_value()} {}

void LoopCloser::add(KeyframeNews news) {
  constexpr double kSearchSpacing = 0.2;  // rad
  constexpr Stamp kShortestPause = 400 * kMillisecond;
  constexpr Stamp kLongestPause = 5 * kSecond;
  const KeyframeRecord& record = news.record;
  graph_.follow(std::move(news.poses), news.links);
  if (news.estimate.status != TrackingStatus::kTracking) return;
  std::vector<Place::Point> points = places_.usable_points(record);
  const auto has_moved = [&](const Mark& mark, double spacing) {
    return mark.piece != record.piece ||
           view_change(mark.odom_from_body, record.odom_from_body, points) > spacing;
  };
  const auto should_remember = [&] {
    return has_moved(covered_, options_.place_spacing) && is_new_place(points);
  };
  const Stamp pause = record.stamp - searched_.stamp;
  const bool should_search = hurried_searches_ > 0 || pause > kLongestPause ||
                             (pause > kShortestPause && has_moved(searched_, kSearchSpacing));
  if (!should_search && !should_remember()) return;

  Glance glance = places_.glance_at(record, news.frame);
  const Mark here{record.stamp, record.piece, record.odom_from_body};
  if (should_search) {
    searched_ = here;
    hurried_searches_ = std::max(0, hurried_searches_ - 1);
    if (search(news, glance)) cover(here, points);
  }
  if (should_remember()) {
    cover(here, points);
    place_marks_.push_back(here);
    places_.add(record.id, std::move(glance), std::move(points));
  }
}

std::vector<bool> LoopCloser::wanted_places(const KeyframeRecord& record) const {
  constexpr Stamp kShortestLoop = 5 * kSecond;
  std::vector<bool> is_wanted;
  for (const Place& place : places_.all()) {
    const Mark& mark = place_marks_[is_wanted.size()];
    is_wanted.push_back(mark.piece != record.piece || (record.stamp - mark.stamp > kShortestLoop &&
                                                       !graph_.is_in_window(place.keyframe)));
  }
  return is_wanted;
}

bool LoopCloser::search(const KeyframeNews& news, const Glance& glance) {
  constexpr int kHurriedSearches = 3;
  constexpr double kSameView = 0.6;  // the share of a place's landmarks that is found again
  const std::vector<bool> is_wanted = wanted_places(news.record);
  if (std::ranges::count(is_wanted, true) == 0) return false;
  const std::vector<Feature> features = places_.features_of(glance);
  for (const Place* place : places_.candidates(features, is_wanted)) {
    auto match = places_.verify(*place, glance, features);
    if (!match) continue;
    const Relation loop{news.record.id, place->keyframe, match->place_from_body, match->covariance};
    const Verdict verdict = graph_.offer(loop);
    if (verdict == Verdict::kRefused) continue;
    sightings_.push_back(std::move(match->sightings));
    if (verdict == Verdict::kWaiting) {
      hurried_searches_ = kHurriedSearches;
      return false;
    }
    hurried_searches_ = 0;
    correction_.keyframes = graph_.corrections();
    correction_.anchor = {news.estimate, graph_.covariance_after(loop)};
    return static_cast<double>(sightings_.back().size()) >
           kSameView * static_cast<double>(place->points.size());
  }
  return false;
}

bool LoopCloser::is_new_place(std::span<const Place::Point> points) const {
  constexpr std::size_t kFewestPoints = 30;
  constexpr double kLeastNewShare = 0.4;
  const auto fresh = std::ranges::count_if(points, [&](const Place::Point& point) {
    return point.landmark >= std::ssize(is_covered_) || !is_covered_[point.landmark];
  });
  return points.size() >= kFewestPoints &&
         static_cast<double>(fresh) > kLeastNewShare * static_cast<double>(points.size());
}

void LoopCloser::cover(const Mark& here, std::span<const Place::Point> points) {
  covered_ = here;
  for (const Place::Point& point : points) {
    if (point.landmark >= std::ssize(is_covered_)) is_covered_.resize(point.landmark + 1);
    is_covered_[point.landmark] = true;
  }
}

void LoopCloser::finish() {
  graph_.finish();
  correction_.keyframes = graph_.corrections();
}

std::size_t LoopCloser::loop_count() const {
  return std::ranges::count(graph_.loops(), true, &LoopGate::Loop::is_accepted);
}

std::vector<LoopSighting> LoopCloser::sightings() const {
  std::vector<LoopSighting> all;
  for (std::size_t i = 0; i < sightings_.size(); ++i) {
    const auto& [relation, is_accepted] = graph_.loops()[i];
    if (!is_accepted) continue;
    for (const Sighting& sighting : sightings_[i]) all.push_back({relation.keyframe, sighting});
  }
  return all;
}

}  // namespace sigmaslam
