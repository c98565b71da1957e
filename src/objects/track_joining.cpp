// The part of Track that finds two tracks to be one object, and joins them.
#include <algorithm>

#include "objects/mahalanobis.h"
#include "objects/track.h"

namespace sigmaslam {
namespace {

constexpr std::size_t kMaxCompanions = 8;
constexpr double kSecondBoxDistance = 0.1;  // m, between two detections of one object in one frame
constexpr double kSamePartShare = 0.6;
constexpr double kApartShare = 0.7;
constexpr double kSameWholeShare = 0.7;
constexpr double kOverlapMargin = 0.03;  // m

/// By the means of their glimpses' middles and radii.
bool are_usually_apart(const Shape& a, const Shape& b) {
  Vec3 gap = Vec3::Zero();
  double reach = 0;
  for (const auto& [shape, sign] : {std::pair{&a, 1}, {&b, -1}}) {
    const double share = 1 / static_cast<double>(shape->glimpses().size());
    for (const Glimpse& glimpse : shape->glimpses()) {
      gap += sign * share * glimpse.middle();
      reach += share * glimpse.surface.radius;
    }
  }
  return gap.norm() > kApartShare * reach;
}

}  // namespace

void Track::seen_with(ObjectId other) {
  if (std::ranges::find(companions_, other) != companions_.end()) return;
  if (companions_.size() == kMaxCompanions) companions_.erase(companions_.begin());
  companions_.push_back(other);
}

bool Track::is_duplicate_of(const Track& other, const SensorModel& sensor) const {
  const bool same_class = landmark_.classes.likeliest() == other.landmark_.classes.likeliest();
  const bool seen_together = std::ranges::count(companions_, other.landmark_.id) > 0;
  if (!landmark_.shape.empty()) {
    // One view that took in both can stretch a box over its neighbour.
    if (seen_together && are_usually_apart(landmark_.shape, other.landmark_.shape)) return false;
    const Shape::Fit& own = landmark_.shape.recent_fit();
    const Shape::Fit& theirs = other.landmark_.shape.recent_fit();
    const auto [less, more] = std::minmax({own.share_inside(theirs.box, kOverlapMargin),
                                           theirs.share_inside(own.box, kOverlapMargin)});
    return same_class ? more >= kSamePartShare : less >= kSameWholeShare;
  }
  if (!same_class) return false;
  const Vec3 gap =
      PositionFilter::given_bias(filter_.position() - other.filter_.position(), sensor.view.bias);
  if (seen_together && gap.norm() > kSecondBoxDistance) return false;
  const Mat3 covariance = sensor.noise.scale * (filter_.covariance() + other.filter_.covariance());
  return mahalanobis(gap, covariance) < kInlierGate;
}

void Track::absorb(const Track& other) {
  // The two filters may share errors, so the better one is kept rather than the two fused.
  if (!other.is_recalled_ && (is_recalled_ || other.filter_.fixes() > filter_.fixes())) {
    filter_ = other.filter_;
    is_recalled_ = false;
  }
  if (other.landmark_.last_stamp > landmark_.last_stamp) {
    prior_ = other.prior_;
    last_pose_covariance_ = other.last_pose_covariance_;
  }
  landmark_.absorb(other.landmark_);
  still_since_ = std::min(still_since_, other.still_since_);
  still_observations_ += other.still_observations_;
  confirmed_ = confirmed_ || other.confirmed_;
  ever_confirmed_ = ever_confirmed_ || other.ever_confirmed_;
}

void Track::succeed(const Track& gone) {
  const ObjectLandmark& past = gone.landmark_;
  landmark_.id = past.id;
  landmark_.provenance.origin = past.provenance.origin;
  landmark_.provenance.moves = past.provenance.moves + 1;
  landmark_.observations += past.observations;
  landmark_.classes.add(past.classes.votes());
  landmark_.looks.absorb(past.looks);
}

}  // namespace sigmaslam
