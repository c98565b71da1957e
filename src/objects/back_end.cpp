#include "objects/back_end.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <map>

#include "objects/matcher.h"

namespace sigmaslam {
namespace {

constexpr double kLeastShift = 0.03;  // m
// Under drift the right object may not have been a candidate, so any of the class has this weight.
constexpr double kLeastWeight = 0.02;

constexpr Stamp kLeastAge = 3 * kSecond;  // what is younger, the odometry knows far better
constexpr double kMinCosine = 0.94;       // 20 degrees
constexpr double kMinProbability = 0.5;   // below this the null component dominates
constexpr double kTurnSigma = 0.5;        // radii that a surface's middle moves for each radian
constexpr double kDamping = 1e-6;         // of the trace; one object leaves three axes open

/// The dominant component, and its share of all; null if no object can hold the glimpse.
std::pair<Track*, double> dominant(const Glimpse& glimpse, const Track& holder,
                                   TrackTable& tracks) {
  const Surface surface = glimpse.in_world();
  Track* best = nullptr;
  double most = 0;
  double total = 0;
  const auto consider = [&](Track* track) {
    const ObjectLandmark& landmark = track->landmark();
    const auto listed =
        std::ranges::find(glimpse.components, landmark.id, &Association::Candidate::id);
    const bool same_class = landmark.classes.likeliest() == holder.landmark().classes.likeliest();
    const double weight = track == &holder                     ? glimpse.weight
                          : listed != glimpse.components.end() ? listed->probability
                                                               : 0;
    const double term = std::max(weight, same_class ? kLeastWeight : 0) * track->explain(surface);
    total += term;
    if (term <= most) return;
    most = term;
    best = track;
  };
  const double size = holder.landmark().shape.recent_fit().box.size.norm();
  tracks.for_each_within(surface.middle, Matcher::kBaseReach + size, consider);
  return {best, best == nullptr ? 0 : most / total};
}

/// The normal equations for the delta of one anchor_from_keyframe.
struct Link {
  Pose anchor_from_keyframe;
  Mat6 information = Mat6::Zero();
  Vec6 gradient = Vec6::Zero();

  void add(const Glimpse& old, const ObjectMatch& match) {
    const Surface& surface = *match.observation->surface;
    const Pose anchor_from_world = old.anchor.world_from_keyframe.inverse();
    const Vec3 point = anchor_from_world * surface.middle;
    const Mat3 turn = anchor_from_world.rotationMatrix();
    const double angle = ((surface.camera - surface.middle).normalized() -
                          (old.camera() - old.middle()).normalized())
                             .norm();
    const Mat3 covariance = 2 * turn * match.fix.covariance * turn.transpose() +
                            std::pow(kTurnSigma * angle * surface.radius, 2) * Mat3::Identity();
    Mat<3, 6> jacobian;
    jacobian << Mat3::Identity(), -skew(point - anchor_from_keyframe.translation());
    const Mat<6, 3> weighted =
        match.chosen->probability * covariance.llt().solve(jacobian).transpose();
    information += weighted * jacobian;
    gradient += weighted * (old.surface.middle - point);
  }

  [[nodiscard]] Pose minimum() const {
    const Mat6 damped = information + kDamping * information.trace() * Mat6::Identity();
    return perturb(anchor_from_keyframe, damped.llt().solve(gradient));
  }
};

}  // namespace

std::vector<Track*> refine_objects(TrackTable& tracks) {
  std::vector<std::pair<Track*, Glimpse>> factors;
  std::map<ObjectId, Vec3> centres;  // of the objects that change, from before
  for (auto& [id, track] : tracks) {
    const Vec3 before = track.place();
    tracks.change(track, [&] {
      for (Glimpse& glimpse : track.shape().take_shifted(kLeastShift)) {
        factors.emplace_back(&track, std::move(glimpse));
        centres.try_emplace(id, before);
      }
    });
  }
  // In the order in which they were taken, so that each object grows as it first did.
  for (auto& [holder, glimpse] : factors) {
    const auto [track, share] = dominant(glimpse, *holder, tracks);
    if (track == nullptr) continue;
    centres.try_emplace(track->landmark().id, track->place());
    glimpse.weight = share;
    glimpse.shift.setZero();
    tracks.change(*track, [&] { track->shape().add(std::move(glimpse)); });
  }
  std::vector<Track*> refitted;
  for (const auto& [id, before] : centres) {
    Track& track = *refitted.emplace_back(tracks.find(id));
    tracks.change(track, [&] { track.follow_shape(before); });
  }
  return refitted;
}

std::vector<Constraint> constrain_keyframes(std::span<const ObjectMatch> matches,
                                            const ObservationFrame& frame) {
  std::map<KeyframeId, Link> links;
  for (const ObjectMatch& match : matches) {
    const std::optional<Surface>& surface = match.observation->surface;
    if (match.chosen == nullptr || !surface || surface->is_cut()) continue;
    Track& track = *match.chosen->track;
    if (!track.is_confirmed() ||
        match.chosen->probability * match.chosen->inlier_share() < kMinProbability) {
      continue;
    }
    const Glimpse* old = track.shape().spend(*surface, frame.stamp - kLeastAge, kMinCosine);
    if (old == nullptr || old->anchor.keyframe == frame.anchor.keyframe) continue;
    const Pose now = old->anchor.world_from_keyframe.inverse() * frame.anchor.world_from_keyframe;
    links.try_emplace(old->anchor.keyframe, now).first->second.add(*old, match);
  }
  std::vector<Constraint> constraints;
  constraints.reserve(links.size());
  for (const auto& [anchor, link] : links) {
    constraints.push_back({anchor, frame.anchor.keyframe, link.minimum(), link.information});
  }
  return constraints;
}

}  // namespace sigmaslam
