#include "loops/loop_closer.h"

#include <algorithm>
#include <utility>

#include "places/verification.h"

namespace sigmaslam {
namespace {

constexpr int kMapPiece = Mark::kNoPiece;

}  // namespace

LoopCloser::LoopCloser(const Rig& rig, const LoopOptions& options, KnownMap map)
    : options_(options),
      remembers_(!map.is_final),
      glancer_(rig),
      memory_(map.places, options.place_spacing),
      graph_(rig.imu.has_value(), std::move(map.graph)),
      correction_{.knows_gravity = rig.imu.has_value()} {}

void LoopCloser::add(KeyframeNews news) {
  const KeyframeRecord& record = news.record;
  memory_.refine(record, news.poses);
  graph_.follow(std::move(news.poses), news.links);
  for (const Constraint& constraint : news.constraints) graph_.add(constraint);
  if (news.estimate.status != TrackingStatus::kTracking) return;

  std::vector<Place::Point> points = glancer_.usable_points(record);
  const bool is_new = remembers_ && memory_.is_new(record, points);
  // A view that the map has must not enter it again, or it would grow with each visit.
  const bool should_search = is_due(record, points) || (is_new && graph_.is_tied());
  if (!should_search && !is_new) return;

  const Glance glance = glancer_.glance_at(record, news.frame);
  if (should_search) {
    searched_ = Mark::of(record);

    const bool is_known = search(news, glance, points.size());
    hurried_searches_ = std::max(0, hurried_searches_ - 1);
    if (is_known) return memory_.cover(record, points);
  }
  if (is_new) memory_.remember(record, glance, std::move(points));
}

bool LoopCloser::is_adrift(int piece) const {
  return !graph_.map().poses.empty() && !correction_.pieces_in_map.contains(piece);
}

bool LoopCloser::is_due(const KeyframeRecord& record, std::span<const Place::Point> points) const {
  constexpr double kSearchSpacing = 0.2;  // rad
  constexpr Stamp kShortestPause = 400 * kMillisecond;
  constexpr Stamp kLongestPause = 5 * kSecond;
  constexpr Stamp kPauseAdrift = 150 * kMillisecond;
  if (!options_.enabled && graph_.map().poses.empty()) return false;
  const Stamp pause = record.stamp - searched_.stamp;
  if (is_adrift(record.piece) && (pause > kPauseAdrift || searched_.piece != record.piece)) {
    return true;
  }
  return hurried_searches_ > 0 || pause > kLongestPause ||
         (pause > kShortestPause && searched_.is_left_by(record, points, kSearchSpacing));
}

std::vector<bool> LoopCloser::wanted_places(const KeyframeRecord& record) const {
  constexpr Stamp kShortestLoop = 5 * kSecond;
  std::vector<bool> is_wanted;
  for (const Place& place : memory_.places().all()) {
    const Mark& mark = memory_.marks()[is_wanted.size()];
    is_wanted.push_back(options_.enabled && mark.piece != kMapPiece &&
                        (mark.piece != record.piece || (record.stamp - mark.stamp > kShortestLoop &&
                                                        !graph_.is_in_window(place.keyframe))));
  }
  return is_wanted;
}

std::optional<Pose> LoopCloser::pose_by_waiting_tie(KeyframeId keyframe) const {
  if (hurried_searches_ == 0 || !is_tie(graph_.loops().back().relation)) return std::nullopt;
  const Relation& tie = graph_.loops().back().relation;
  return graph_.world_pose(tie.parent) * tie.parent_from_keyframe *
         graph_.world_pose(tie.keyframe).inverse() * graph_.world_pose(keyframe);
}

bool LoopCloser::search(const KeyframeNews& news, const Glance& glance, std::size_t points) {
  const KeyframeRecord& record = news.record;
  const Places& places = memory_.places();
  const KeyframePoses& map = graph_.map().poses;
  Verdict verdict = Verdict::kRefused;
  const auto is_taken = [&](std::optional<Recognition> found) {
    if (found) verdict = offer(news, std::move(*found), points);
    return verdict != Verdict::kRefused;
  };
  const auto repeats = [&] { return verdict == Verdict::kAccepted && offers_.back().repeats_view; };

  if (graph_.is_tied() && !is_adrift(record.piece) &&
      is_taken(places.find_near(glance, graph_.world_pose(record.id), map))) {
    return repeats();
  }
  const std::vector<bool> is_wanted = wanted_places(record);
  const bool wants_own = std::ranges::count(is_wanted, true) > 0;
  if (map.empty() && !wants_own) return false;
  const std::vector<Feature> features = places.features_of(glance);
  if (!map.empty() &&
      is_taken(places.recognise(glance, features, map, pose_by_waiting_tie(record.id)))) {
    return repeats();
  }
  if (!wants_own) return false;
  for (const Place* place : places.candidates(features, is_wanted)) {
    auto match = verify_place(*place, glance, features);
    if (match && is_taken(Recognition{place, std::move(*match)})) break;
  }
  return repeats();
}

Verdict LoopCloser::offer(const KeyframeNews& news, Recognition found, std::size_t points) {
  constexpr int kHurriedSearches = 4;   // with this one
  constexpr double kSameView = 0.6;     // the share of a place's landmarks that is found again
  constexpr double kMappedView = 0.25;  // of the keyframe's own number, for a place of the map
  const Relation loop = found.loop_from(news.record.id);
  const Verdict verdict = graph_.offer(loop);
  if (verdict == Verdict::kRefused) return verdict;

  const auto sightings = static_cast<double>(found.match.sightings.size());
  offers_.push_back(
      {is_tie(loop) ? std::vector<Sighting>()
                    : glancer_.in_whole_pictures(std::move(found.match.sightings)),
       news.record.piece, memory_.marks()[found.place - memory_.places().all().data()].piece,
       sightings > (is_tie(loop) ? kMappedView * static_cast<double>(points)
                                 : kSameView * static_cast<double>(found.place->points.size()))});
  hurried_searches_ = verdict == Verdict::kWaiting ? kHurriedSearches : 0;
  if (verdict == Verdict::kAccepted) {
    correction_.keyframes = graph_.corrections();
    correction_.anchor = {news.estimate, graph_.covariance_after(loop)};
    correction_.loops = graph_.loop_ends();
    find_pieces_in_map();
  }
  return verdict;
}

void LoopCloser::find_pieces_in_map() {
  std::set<int> pieces{kMapPiece};
  for (std::size_t known = 0; std::exchange(known, pieces.size()) < pieces.size();) {
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      const Offer& offer = offers_[i];
      if (graph_.loops()[i].is_accepted &&
          pieces.contains(offer.piece) != pieces.contains(offer.old_piece)) {
        pieces.insert({offer.piece, offer.old_piece});
      }
    }
  }
  pieces.erase(kMapPiece);
  correction_.pieces_in_map = std::move(pieces);
}

void LoopCloser::finish() {
  graph_.finish();
  correction_.keyframes = graph_.corrections();
}

std::vector<LoopSighting> LoopCloser::sightings() const {
  std::vector<LoopSighting> all;
  for (std::size_t i = 0; i < offers_.size(); ++i) {
    const auto& [relation, is_accepted] = graph_.loops()[i];
    if (!is_accepted) continue;
    for (const Sighting& sighting : offers_[i].sightings) {
      all.push_back({relation.keyframe, sighting});
    }
  }
  return all;
}

std::vector<Place> LoopCloser::new_places() const {
  std::set<KeyframeId> repeats;  // remembered while their ties still waited
  for (std::size_t i = 0; i < offers_.size(); ++i) {
    const auto& [relation, is_accepted] = graph_.loops()[i];
    if (is_accepted && is_tie(relation) && offers_[i].repeats_view)
      repeats.insert(relation.keyframe);
  }
  std::vector<Place> own;
  for (std::size_t i = 0; i < memory_.marks().size(); ++i) {
    const Place& place = memory_.places().all()[i];
    const int piece = memory_.marks()[i].piece;
    if (piece == kMapPiece || repeats.contains(place.keyframe)) continue;
    if (!graph_.is_tied() || !is_adrift(piece)) own.push_back(place);
  }
  return own;
}

}  // namespace sigmaslam
