// The part of Tracker that makes keyframes and new landmarks.
#include <algorithm>
#include <set>

#include "base/parallel.h"
#include "base/quantile.h"
#include "tracking/match_noise.h"
#include "tracking/tracker.h"

namespace sigmaslam {

KeyframeSightings Tracker::make_keyframe(Views views, const Matches& found) {
  constexpr int kMostInACell = 2;  // tracks crowd together as the camera backs away
  KeyframeSightings made;
  std::vector<std::vector<Vec2>> taken(views.size());
  std::vector<double> inverse_ranges;
  std::map<std::pair<int, int>, int> crowding;
  std::set<LandmarkId> seen;
  tracks_.clear();
  for (const Match& match : found) {
    const int camera = match.camera();
    Known& known = known_.at(match.id());
    known.misses = 0;
    known.last_seen = frame_->stamp;
    known.look.learn_slant(match.expected, match.patch);
    made.sightings.push_back({match.id(), measure(camera, match.patch)});
    if (const auto range = sensed_range(views[camera], camera, match.patch.pixel)) {
      made.sightings.push_back({match.id(), *range});
    }
    taken[camera].push_back(match.patch.pixel);
    if (!seen.insert(match.id()).second) continue;
    if (++crowding[{camera, grids_[camera].cell_of(match.patch.pixel)}] <= kMostInACell) {
      tracks_.push_back({match.id(), camera, match.patch.pixel});
    }
    inverse_ranges.push_back(known.point->point.inverse_range_from(views[camera].centre));
  }
  std::ranges::sort(tracks_, {}, &Track::landmark);
  if (inverse_ranges.size() >= 10) {
    typical_inverse_range_ = std::clamp(quantile(inverse_ranges, 0.5), 0.01, 3.0);
  }

  for (int camera = 0; camera < std::ssize(views); ++camera) {
    if (camera == second_of_pair_) continue;
    spawn(views, camera, find_corners(pyramid(camera), grids_[camera], taken[camera]), made);
  }
  doubt_movers(views, made);
  return made;
}

void Tracker::doubt_movers(Views views, KeyframeSightings& made) {
  constexpr double kDoubt = 100;

  movers_.forget_old(frame_->stamp);
  moving_share_ = 0;
  for (const MapPoint& landmark : made.new_landmarks)
    known_.at(landmark.id).point = &landmark;  // until set_map()
  for (int camera = 0; camera < std::ssize(views); ++camera) {
    std::vector<Known*> tracked;
    std::vector<Movers::Spot> spots;
    for (const Track& track : tracks_) {
      if (track.camera != camera) continue;
      tracked.push_back(&known_.at(track.landmark));
      spots.push_back(
          {track.pixel, tracked.back()->point->point.inverse_range_from(views[camera].centre)});
    }
    const std::vector<bool> moves =
        movers_.judge(views[camera], spots, Movers::kReach * grids_[camera].side());
    for (std::size_t i = 0; i < tracked.size(); ++i) tracked[i]->doubt = moves[i] ? kDoubt : 1;
    moving_share_ += static_cast<double>(std::ranges::count(moves, true)) /
                     static_cast<double>(tracks_.size() + 1);
  }
  for (Sighting& sighting : made.sightings)
    sighting.measurement.whitener /= known_.at(sighting.landmark).doubt;
}

void Tracker::spawn(Views views, int camera, std::span<const Vec2> corners,
                    KeyframeSightings& made) {
  for (int any = 0; any < std::ssize(views); ++any) pyramid(any);  // threads may only read them
  std::vector<std::optional<Newborn>> newborn(corners.size());
  for_each_index(corners.size(),
                 [&](std::size_t i) { newborn[i] = measure_corner(views, camera, corners[i]); });
  for (const auto& landmark : newborn) {
    if (!landmark) continue;
    const LandmarkId id = next_id_++;
    for (const Measurement& measurement : landmark->measurements)
      made.sightings.push_back({id, measurement});
    made.new_landmarks.push_back({id, landmark->point});
    known_.emplace(id, Known{.look = landmark->look, .last_seen = frame_->stamp});
    tracks_.push_back({id, camera, landmark->measurements[0].value});
  }
}

std::optional<Tracker::Newborn> Tracker::measure_corner(Views views, int camera,
                                                        const Vec2& pixel) {
  const Viewpoint& host = views[camera];
  const auto ray = host.camera->unproject(pixel);
  if (!ray || touches_mask(camera, pixel)) return std::nullopt;
  RayPoint point{host.centre, axes_along(host.camera_from_world.transpose() * *ray),
                 typical_inverse_range_};
  const Look look(pyramid(camera), host, pixel, point);
  std::optional<Measurement> second = sensed_range(host, camera, pixel);
  if (second) point.inverse_distance = second->value.x();
  for (int other = 0; other < std::ssize(views) && !second; ++other) {
    if (other == camera) continue;
    const auto match = look.search(pyramid(other), views[other], point);
    if (match && !touches_mask(other, match->pixel)) second = measure(other, *match);
  }
  const double variance = 1.5 * kSigmaFloor * kSigmaFloor;
  return Newborn{point,
                 look,
                 {Measurement::of_pixel(camera, pixel, variance * Mat2::Identity()),
                  second.value_or(Measurement::of_range(Measurement::Kind::kRangeGuess, camera,
                                                        typical_inverse_range_,
                                                        2 * (0.2 + typical_inverse_range_)))}};
}

std::optional<Measurement> Tracker::sensed_range(const Viewpoint& view, int camera,
                                                 const Vec2& pixel) const {
  constexpr int kReach = 2;                // px; depth and picture are seldom registered better
  constexpr double kLargestSpread = 0.05;  // of the depth; more is an edge
  constexpr double kSigma = 0.005;         // 1 / m: triangulating sensors are even in inverse depth
  const cv::Mat1f& depth = frame_->views[camera].depth;
  if (depth.empty()) return std::nullopt;
  const cv::Point centre(static_cast<int>(std::lround(pixel.x())),
                         static_cast<int>(std::lround(pixel.y())));
  const cv::Mat1f around =
      depth(cv::Rect(centre.x - kReach, centre.y - kReach, 2 * kReach + 1, 2 * kReach + 1) &
            cv::Rect({}, depth.size()));
  const auto [nearest, farthest] = std::minmax_element(around.begin(), around.end());
  const auto ray = view.camera->unproject(pixel);
  if (!ray || !(*nearest > 0) || *farthest > (1 + kLargestSpread) * *nearest) return std::nullopt;
  return Measurement::of_range(Measurement::Kind::kInverseRange, camera, ray->z() / depth(centre),
                               std::hypot(kSigma, (1 / *nearest - 1 / *farthest) / 2));
}

}  // namespace sigmaslam
