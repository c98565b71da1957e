#include "tracking/tracker.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/quantile.h"
#include "solver/view_residual.h"
#include "tracking/match_noise.h"

namespace sigmaslam {
namespace {

/// The pyramid level from which alignment covers an error of `sigma` pixels.
int level_for(double sigma) {
  return std::clamp(static_cast<int>(std::ceil(std::log2(sigma))), 0, Pyramid::kLevels - 1);
}

}  // namespace

Tracker::Tracker(const Rig& rig, int cells, LandmarkId first_id)
    : pyramids_(rig.cameras.size()), next_id_(first_id) {
  for (const RigCamera& camera : rig.cameras) {
    masks_.push_back(camera.mask);
    grids_.emplace_back(camera.model.width(), camera.model.height(), cells);
  }
  if (const auto pair = find_stereo_pair(rig))
    second_of_pair_ = std::max(pair->first, pair->second);
}

void Tracker::set_frame(const Frame& frame) {
  frame_ = &frame;
  is_built_.assign(pyramids_.size(), false);
}

const Pyramid& Tracker::pyramid(int camera) {
  const cv::Mat1b& grey = frame_->views[camera].grey;
  if (!is_built_[camera]) {
    pyramids_[camera].assign(removes_dots_ ? without_dots(grey) : grey);
    is_built_[camera] = true;
  }
  return pyramids_[camera];
}

bool Tracker::touches_mask(int camera, const Vec2& pixel) const {
  constexpr double kReach = 6;  // px, of a patch
  return !masks_[camera].empty() &&
         std::ranges::any_of(
             std::array{Vec2(0, 0), Vec2(1, 1), Vec2(1, -1), Vec2(-1, 1), Vec2(-1, -1)},
             [&](const Vec2& corner) {
               return is_masked(masks_[camera], pixel + kReach * corner);
             });
}

void Tracker::set_map(std::vector<MapPoint> points) {
  points_ = std::move(points);
  known_by_point_.clear();
  auto point = points_.begin();
  for (auto entry = known_.begin(); entry != known_.end();) {
    while (point != points_.end() && point->id < entry->first) ++point;
    if (point != points_.end() && point->id == entry->first) {
      known_by_point_.emplace_back(&entry++->second)->point = &*point;
    } else {
      entry = known_.erase(entry);
    }
  }
  std::erase_if(tracks_, [&](const Track& track) { return !known_.contains(track.landmark); });
}

std::vector<KeyframeRecord::Point> Tracker::tracks() const {
  std::vector<KeyframeRecord::Point> points;
  points.reserve(tracks_.size());
  for (const Track& track : tracks_)
    points.push_back({*known_.at(track.landmark).point, track.camera, track.pixel});
  return points;
}

std::optional<Match> Tracker::find(const Known& known, const Viewpoint& view, int camera,
                                   double sigma, double range_change) {
  RayPoint point = known.point->point;
  point.inverse_distance += range_change;
  const auto expected = known.look.expect(view, point);
  if (!expected || touches_mask(camera, expected->pixel)) return std::nullopt;
  const double own_variance =
      expected->by_point.col(2).squaredNorm() * known.point->covariance(2, 2);
  // A range that an earlier frame has corrected is no longer as vague as the map says.
  const double spread =
      std::sqrt(sigma * sigma + (range_change == 0 ? own_variance : std::min(own_variance, 4.0)));
  const auto match =
      known.look.find(pyramid(camera), expected->pixel, level_for(spread), *expected);
  if (!match) return std::nullopt;
  Measurement measurement = measure(camera, *match);
  measurement.whitener /= known.doubt;
  return Match{{known.point, measurement}, *expected, *match};
}

Tracker::Matches Tracker::find_all(Views views, std::span<const Search> searches, double sigma) {
  for (const Search& search : searches) pyramid(search.camera);  // threads may only read them
  std::vector<std::optional<Match>> results(searches.size());
  for_each_index(searches.size(), [&](std::size_t i) {
    const auto& [landmark, camera, range_change] = searches[i];
    results[i] = find(known_.at(landmark), views[camera], camera, sigma, range_change);
  });
  Matches found;
  found.reserve(results.size());
  for (const auto& match : results) {
    if (match) found.push_back(*match);
  }
  return found;
}

Tracker::Matches Tracker::follow(Views views, double sigma, std::size_t most) {
  std::vector<Search> searches;
  const std::size_t stride = 1 + tracks_.size() / (most + 1);
  for (std::size_t i = 0; i < tracks_.size(); i += stride) {
    searches.push_back({tracks_[i].landmark, tracks_[i].camera, tracks_[i].range_change});
  }
  return followed_ = find_all(views, searches, sigma);
}

void Tracker::remember(Views views, double noise_scale, bool is_pose_sure) {
  std::vector<Movers::Residual> residuals;
  for (const Match& match : followed_) {
    const Known& known = known_.at(match.id());
    const auto expected = known.look.expect(views[match.camera()], known.point->point);
    if (!expected) continue;
    const Vec2 error = match.patch.pixel - expected->pixel;
    const Mat2 spread = noise_scale * noise_scale * pixel_covariance(match.patch) +
                        expected->by_point * known.point->covariance *
                            expected->by_point.transpose() / (known.doubt * known.doubt);
    constexpr double kLeastMove = 1;  // px; less is the usual fate of a poor corner
    residuals.push_back({known.point, match.camera(), match.patch.pixel, error,
                         error.norm() > kLeastMove &&
                             (whitener_of(spread) * error).squaredNorm() > kOutlierSquaredError});

    const Vec2 along = expected->by_point.col(2);
    const double variance = match.point.landmark->covariance(2, 2);
    std::ranges::lower_bound(tracks_, match.id(), {}, &Track::landmark)->range_change =
        variance * along.dot(error) /
        (variance * along.squaredNorm() + match.patch.covariance.trace() + 0.1);
  }
  if (is_pose_sure) movers_.note(frame_->stamp, residuals, Movers::kReach * grids_[0].side());
}

const Vec2& Tracker::keyframe_pixel(const Match& match) const {
  return std::ranges::lower_bound(tracks_, match.id(), {}, &Track::landmark)->pixel;
}

bool Tracker::is_following_dots(double turn) const {
  constexpr double kStayed = 0.4;  // px
  constexpr double kMoved = 1.2;   // px
  constexpr std::size_t kFewest = 15;
  const std::size_t stuck = std::ranges::count_if(followed_, [&](const Match& match) {
    const Vec2& before = keyframe_pixel(match);
    return (match.patch.pixel - before).norm() < kStayed &&
           (match.expected.pixel - before).norm() > kMoved;
  });
  // A resting rig's gyroscope can stray by a pixel, so a small turn needs points that moved with
  // it.
  const std::size_t moved = std::ranges::count_if(followed_, [&](const Match& match) {
    return (match.patch.pixel - keyframe_pixel(match)).norm() > kMoved;
  });
  return !removes_dots_ && turn >= (moved >= kFewest ? 1 : 2) &&
         stuck >= std::max(kFewest, followed_.size() / 6);
}

void Tracker::remove_dots() {
  removes_dots_ = true;
  is_built_.assign(pyramids_.size(), false);
}

double Tracker::flow(const Matches& found) const {
  std::vector<double> moves;
  for (const Match& match : found) {
    moves.push_back((keyframe_pixel(match) - match.patch.pixel).norm());
  }
  return quantile(moves, 0.7);
}

std::vector<std::vector<Tracker::Known*>> Tracker::lost_by_cell(const Viewpoint& view, int camera,
                                                                const Matches& found,
                                                                const std::set<LandmarkId>& seen) {
  constexpr std::size_t kTriesInACell = 3;
  constexpr int kMostMisses = 6;
  const CellGrid& grid = grids_[camera];
  std::vector<bool> is_taken(grid.size());
  for (const Match& match : found) {
    if (match.camera() == camera) is_taken[grid.cell_of(match.patch.pixel)] = true;
  }
  std::vector<int> cells(known_by_point_.size(), -1);
  for_each_index(cells.size(), [&](std::size_t i) {
    const Known& known = *known_by_point_[i];
    if (known.misses >= kMostMisses || seen.contains(known.point->id)) return;
    if (const auto expected = known.look.expect(view, known.point->point))
      cells[i] = grid.cell_of(expected->pixel);
  });
  // The oldest first: they tie the present to the most distant past.
  std::vector<std::vector<Known*>> lost(grid.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] < 0 || is_taken[cells[i]] || lost[cells[i]].size() == kTriesInACell) continue;
    lost[cells[i]].push_back(known_by_point_[i]);
  }
  return lost;
}

Tracker::Matches Tracker::find_again(Views views, double sigma, const Matches& found) {
  std::set<LandmarkId> seen;
  for (const Match& match : found) seen.insert(match.id());

  Matches again;
  for (int camera = 0; camera < std::ssize(views); ++camera) {
    if (camera == second_of_pair_) continue;
    const auto lost = lost_by_cell(views[camera], camera, found, seen);
    pyramid(camera);  // threads may only read it
    std::vector<std::optional<Match>> results(lost.size());
    for_each_index(lost.size(), [&](std::size_t cell) {
      for (Known* known : lost[cell]) {
        known->misses += found.empty() ? 0 : 1;  // in the dark it is not the landmark's fault
        results[cell] = find(*known, views[camera], camera, sigma);
        if (results[cell]) break;
      }
    });
    const auto first = std::ssize(again);
    for (const auto& match : results) {
      if (!match) continue;
      again.push_back(*match);
      seen.insert(match->id());
    }
    std::ranges::sort(again.begin() + first, again.end(), {}, &Match::id);
  }
  return again;
}

Tracker::Matches Tracker::find_in_other_cameras(Views views, const Matches& found) {
  std::vector<Search> searches;
  for (const Match& match : found) {
    for (int camera = 0; camera < std::ssize(views); ++camera) {
      if (camera != match.camera()) searches.push_back({match.id(), camera});
    }
  }
  return find_all(views, searches, 2);
}

}  // namespace sigmaslam
