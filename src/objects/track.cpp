#include "objects/track.h"

#include <Eigen/LU>
#include <algorithm>
#include <numbers>

#include "objects/mahalanobis.h"
#include "objects/sight.h"

namespace sigmaslam {
namespace {

// How far a surface's middle wanders, as a share of its radius: the box's sides are unsure by some
// pixels, and parts of the object are hidden or out of the picture.
constexpr double kWholeSigma = 0.1;
constexpr double kCutSigma = 0.25;

constexpr double kOutlierSigma = 0.2;    // m, where no size is known
constexpr double kOutlierGate = 7.8;     // 95%; what lies farther off is rather a new neighbour
constexpr double kOutlierInflation = 4;  // of the innovation's covariance

/// Standard deviations for how a surface may differ from the object's box.
struct Leeway {
  double place = 0;  // as a share of the size
  double log_size = 0;
};
constexpr Leeway kAnyPart{0.25, 1};
// Under another label, a part of the object's box is likelier a cup on it or a chair under it.
constexpr Leeway kOnlyTheWhole{0.08, 0.3};
constexpr double kWrongDepthSigma = 0.4;  // of the range
constexpr double kLeastSizeRatio = 0.1;

constexpr int kFixesToMove = 4;
constexpr int kDisplacementsToMove = 3;
constexpr double kVacatedShare = 0.6;
constexpr double kOccupiedShare = 0.3;
constexpr double kDriftSigmas = 4;
constexpr double kLoopShift = 0.05;  // m

constexpr double kMissedUnseen = -0.25;  // log-odds, for a frame whose view is not known
constexpr double kConfirmAbove = 0.9;
constexpr double kRevokeBelow = 0.5;
constexpr Stamp kStillTime = 250 * kMillisecond;
constexpr Stamp kStillTimeAfterMove = 2 * kSecond;

double squared(double value) { return value * value; }

double density(const Vec3& residual, const Mat3& covariance) {
  return std::exp(-0.5 * mahalanobis(residual, covariance)) /
         std::sqrt((2 * std::numbers::pi * covariance).determinant());
}

/// How the middle of a surface of that radius is spread about the box's centre.
Mat3 spread_of(const OrientedBox& box, double radius, const Leeway& leeway) {
  const Mat3 extent = box.axes * (leeway.place * box.size).asDiagonal();
  return extent * extent.transpose() + squared(leeway.place * radius) * Mat3::Identity();
}

Fix recalled_fix(const OrientedBox& box) {
  constexpr double kLeastRadius = 0.03;  // m
  const double radius = std::max(0.5 * box.size.norm(), kLeastRadius);
  return {kLongAgo, box.centre, box.centre, squared(kCutSigma * radius) * Mat3::Identity()};
}

}  // namespace

Fix fix_of(const Observation& observation, const ObservationFrame& frame) {
  Fix fix{frame.stamp, frame.camera.value_or(Vec3::Zero()), observation.position,
          observation.covariance, frame.camera.has_value()};
  if (const std::optional<Surface>& surface = observation.surface) {
    fix.position = surface->middle;
    fix.covariance.diagonal().array() +=
        squared(surface->radius * (surface->is_cut() ? kCutSigma : kWholeSigma));
  }
  return fix;
}

Track::Track(ObjectId id, const Observation& first, const Fix& fix, const ObservationFrame& frame,
             const SensorModel& sensor)
    : landmark_(ObjectLandmark::found(id, sensor.run, first, frame.anchor)),
      filter_(fix, sensor.noise),
      last_pose_covariance_(first.pose_covariance),
      still_since_(frame.stamp) {
  landmark_.count(first, frame);
  prior_.matched(1);
  if (first.surface) landmark_.shape.add(Glimpse::of(*first.surface, frame.anchor, frame.stamp));
}

Track::Track(StoredObject stored)
    : landmark_(std::move(stored.landmark)),
      filter_(recalled_fix(landmark_.shape.recent_fit().box), {}),
      still_since_(kLongAgo),
      still_observations_(0),
      is_recalled_(true),
      confirmed_(stored.estimate.confirmed),
      ever_confirmed_(true) {}

Track::Likelihood Track::explain(const Observation& observation, const Fix& fix,
                                 const SensorModel& sensor) const {
  const PositionFilter::Innovation innovation = filter_.innovation(fix, sensor.noise);
  const Vec3 residual = PositionFilter::given_bias(innovation.residual, sensor.view.bias);
  // Only the pose error that has grown since the last detection lies between the two.
  const double before = last_pose_covariance_.trace();
  const double now = observation.pose_covariance.trace();
  const Mat3 drift = (now > before ? 1 - before / now : 0) * observation.pose_covariance;
  const Mat3 covariance = sensor.noise.scale * innovation.covariance + drift;

  const double label_ratio = landmark_.classes.label_ratio(observation, sensor.classes);
  double ratio = label_ratio;
  double outlier = 0;
  if (const std::optional<Surface>& surface = observation.surface) {
    const OrientedBox& box = landmark_.shape.recent_fit().box;
    const bool same_label = observation.class_name == landmark_.classes.likeliest();
    const Leeway leeway = same_label ? kAnyPart : kOnlyTheWhole;
    const Mat3 spread = spread_of(box, surface->radius, leeway) + drift + observation.covariance;
    const Vec3 gap = fix.position - box.centre;
    outlier = density(gap, spread);
    if (same_label) {
      // The box may be this object's and the depth that of something before or behind it.
      const Vec3 ray = kWrongDepthSigma * (fix.position - fix.camera);
      outlier += density(gap, spread + ray * ray.transpose());
    }
    const double size_ratio = std::max(0.5 * box.size.norm() / surface->radius, kLeastSizeRatio);
    ratio *= std::exp(-0.5 * squared(std::log(size_ratio) / leeway.log_size));
  } else {
    const Mat3 spread = kOutlierInflation * covariance + squared(kOutlierSigma) * Mat3::Identity();
    if (mahalanobis(residual, spread) < kOutlierGate) outlier = density(residual, spread);
  }
  return {ratio * (1 - sensor.outlier_rate) * density(residual, covariance),
          ratio * sensor.outlier_rate * outlier, label_ratio, residual,
          std::sqrt(drift.trace() / 3)};
}

bool Track::is_apart(const Surface& surface) const {
  return !landmark_.shape.recent_fit().box.contains(surface.middle,
                                                    surface.radius * (surface.is_cut() ? 1 : 0.5));
}

double Track::explain(const Surface& surface) const {
  if (is_apart(surface)) return 0;
  const OrientedBox& box = landmark_.shape.recent_fit().box;
  return density(surface.middle - box.centre, spread_of(box, surface.radius, kAnyPart));
}

bool Track::observe(const Observation& observation, const Fix& fix, const ObservationFrame& frame,
                    const SensorModel& sensor, double weight, const Association& association) {
  const double probability =
      std::ranges::find(association.candidates, landmark_.id, &Association::Candidate::id)
          ->probability;
  prior_.matched(probability);
  landmark_.count(observation, frame);
  last_pose_covariance_ = observation.pose_covariance;
  const bool restarted = update_filter(fix, sensor, weight);
  if (!observation.surface) {
    if (restarted) start_afresh(observation, frame);
    still_since_ = filter_.first_stamp();
    still_observations_ = filter_.fixes();
    return restarted;
  }

  // A box that jumps between parts of one object restarts the filter too, so ask the depth image.
  const Surface& surface = *observation.surface;
  const bool apart = is_apart(surface);
  const auto [present, absent] = frame.sight->look_at(landmark_.shape.recent_fit().probes);
  // A confirmed object that is mostly out of view has not thereby been seen to go.
  const bool looks_gone = present < kOccupiedShare && (!confirmed_ || absent > kOccupiedShare);
  const bool has_left = absent > kVacatedShare || (apart && looks_gone);
  displacements_ = has_left ? displacements_ + 1 : 0;
  const bool moved = displacements_ == kDisplacementsToMove;
  if (moved) {
    filter_ = PositionFilter(fix, sensor.noise);
    start_afresh(observation, frame);
  }
  if (moved || !(has_left || apart)) {
    Glimpse glimpse = Glimpse::of(surface, frame.anchor, frame.stamp);
    glimpse.components = association.candidates;
    glimpse.weight = probability;
    landmark_.shape.add(std::move(glimpse));
    ++still_observations_;
  }
  return restarted || moved;
}

bool Track::update_filter(const Fix& fix, const SensorModel& sensor, double weight) {
  if (std::exchange(is_recalled_, false)) {
    filter_ = PositionFilter(fix, sensor.noise);
    return true;
  }
  if (weight > 0.5) {
    filter_.update(fix, sensor.noise, weight);
    rival_.reset();
    return false;
  }
  if (rival_) {
    const auto [residual, covariance] = rival_->innovation(fix, sensor.noise);
    if (mahalanobis(residual.col(0), sensor.noise.scale * covariance) > kInlierGate) rival_.reset();
  }
  if (!rival_) {
    rival_.emplace(fix, sensor.noise);
    return false;
  }
  rival_->update(fix, sensor.noise, 1);
  if (rival_->fixes() < std::min(filter_.fixes() + 1, kFixesToMove)) return false;
  filter_ = *std::exchange(rival_, std::nullopt);
  return true;
}

bool Track::may_be_drift(const Observation& observation) const {
  const double grown = observation.pose_covariance.trace() - landmark_.pose_covariance.trace();
  return observation.surface &&
         (observation.surface->middle - place()).squaredNorm() < squared(kDriftSigmas) * grown / 3;
}

void Track::start_afresh(const Observation& observation, const ObservationFrame& frame) {
  if (confirmed_ && may_be_drift(observation)) {
    if (!former_) former_ = std::make_shared<Track>(*this);
  } else {
    has_moved_ = has_moved_ || confirmed_ || observation.surface;
    confirmed_ = false;
  }
  landmark_.hang_on(frame.anchor, observation);
  ++landmark_.provenance.moves;
  still_since_ = frame.stamp;
  still_observations_ = 0;
  displacements_ = 0;
}

void Track::miss(const ObservationFrame& frame) {
  if (frame.sight != nullptr) {
    prior_.missed(landmark_.miss(*frame.sight, frame.stamp));
  } else {
    landmark_.existence.add(kMissedUnseen);
  }
}

void Track::review(int min_observations) {
  const double existence = landmark_.existence.probability();
  const Stamp needed = has_moved_ ? kStillTimeAfterMove : kStillTime;
  const bool is_still = displacements_ == 0 && still_observations_ >= min_observations &&
                        landmark_.last_stamp - still_since_ >= needed;
  confirmed_ = confirmed_ ? existence > kRevokeBelow : existence > kConfirmAbove && is_still;
  ever_confirmed_ = ever_confirmed_ || confirmed_;
}

std::optional<Track> Track::take_former() {
  if (!former_ || former_shift_.norm() < kLoopShift) return std::nullopt;
  former_shift_.setZero();
  return std::move(*std::exchange(former_, nullptr));
}

void Track::rename(ObjectId id, RunId run) {
  landmark_.observations = std::max(1, still_observations_);
  landmark_.id = id;
  landmark_.provenance = {.origin = {run, id}};
}

bool Track::follow_anchor(const KeyframePoses& poses) {
  const std::optional<Pose> move = landmark_.follow_anchor(poses);
  if (former_) {
    const Vec3 carried = move.value_or(Pose()) * former_->place();
    former_->follow_anchor(poses);
    former_shift_ += former_->place() - carried;
  }
  if (!move) return false;
  filter_.move(*move);
  rival_.reset();
  return true;
}

void Track::follow_shape(const Vec3& before) {
  landmark_.shape.refit();
  filter_.move(Pose::trans(place() - before));
  rival_.reset();
}

ObjectProvenance Track::evidence(const SensorModel& sensor) const {
  ObjectProvenance all = landmark_.provenance;
  if (!is_recalled_) {
    all.add({sensor.run, still_observations_,
             landmark_.to_anchor(sensor.noise.scale * filter_.covariance())});
  }
  return all;
}

MapObject Track::describe(const SensorModel& sensor) const {
  const bool has_shape = !landmark_.shape.empty();
  MapObject object =
      has_shape ? landmark_.describe(evidence(sensor)) : landmark_.describe(OrientedBox{});
  object.confirmed = confirmed_;
  if (has_shape) return object;
  const Vec3 lever = filter_.position().col(1);
  object.position = PositionFilter::given_bias(filter_.position(), sensor.view.bias);
  object.covariance = sensor.noise.scale * filter_.covariance() +
                      landmark_.to_world(landmark_.pose_covariance) +
                      sensor.view.variance * lever * lever.transpose();
  return object;
}

StoredObject Track::store(const SensorModel& sensor) const {
  StoredObject stored{landmark_};
  stored.landmark.provenance = evidence(sensor);
  stored.settle(confirmed_);
  return stored;
}

double Track::drift_since(const Track& earlier) const {
  const double grown = landmark_.pose_covariance.trace() - earlier.last_pose_covariance_.trace();
  return std::sqrt(std::abs(grown) / 3);
}

Vec3 Track::place() const {
  return landmark_.shape.empty() ? filter_.position().col(0).eval()
                                 : landmark_.shape.recent_fit().box.centre;
}

}  // namespace sigmaslam
