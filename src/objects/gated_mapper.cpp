#include "objects/gated_mapper.h"

#include <Eigen/LU>
#include <cmath>

#include "objects/assignment.h"

namespace sigmaslam {
namespace {

constexpr Stamp kLifetime = 20 * kSecond;
constexpr Stamp kRepeatTime = 150 * kMillisecond;
constexpr double kRepeatTravel = 0.08;  // m

/// Equation 14.
bool repeats_last_view(const ObjectLandmark& landmark, const ObservationFrame& frame) {
  return frame.camera && landmark.last_camera && frame.stamp - landmark.last_stamp < kRepeatTime &&
         (*frame.camera - *landmark.last_camera).norm() < kRepeatTravel;
}

}  // namespace

GatedMapper::GatedMapper(const ObjectOptions& options, Expiry expiry)
    : options_(options),
      expiry_(expiry),
      euclidean_(options.method.starts_with("euclidean")),
      correlated_(options.method.ends_with("correlated")) {}

std::vector<Association> GatedMapper::update(const ObservationFrame& frame) {
  std::erase_if(tracks_, [&](const Track& track) {
    return frame.stamp - track.landmark.last_stamp > kLifetime &&
           (expiry_ == Expiry::kAll || !is_confirmed(track));
  });

  Eigen::MatrixXd costs(frame.observations.size(), tracks_.size());
  for (int i = 0; i < costs.rows(); ++i) {
    for (int j = 0; j < costs.cols(); ++j) costs(i, j) = cost(frame.observations[i], tracks_[j]);
  }
  const std::vector<std::optional<int>> matches = assign(costs);

  std::vector<Association> associations;
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const Observation& observation = frame.observations[i];
    if (matches[i]) {
      fuse(observation, frame, tracks_[*matches[i]]);
    } else {
      tracks_.push_back({ObjectLandmark::found(next_id_++, run_, observation, frame.anchor),
                         observation.position, observation.covariance});
    }
    ObjectLandmark& landmark = (matches[i] ? tracks_[*matches[i]] : tracks_.back()).landmark;
    landmark.count(observation, frame);
    if (observation.surface) {
      landmark.shape.add(Glimpse::of(*observation.surface, frame.anchor, frame.stamp));
    }
    associations.push_back({.id = landmark.id, .is_new = !matches[i]});
    if (matches[i]) associations.back().candidates = {{landmark.id, 1}};
  }

  for (Track& track : tracks_) {
    if (frame.sight == nullptr || track.landmark.last_stamp == frame.stamp) continue;
    track.landmark.miss(*frame.sight, frame.stamp);
  }
  return associations;
}

void GatedMapper::move_anchors(const KeyframePoses& poses) {
  for (Track& track : tracks_) {
    const std::optional<Pose> move = track.landmark.follow_anchor(poses);
    if (!move) continue;
    const Mat3 turn = move->rotationMatrix();
    track.mean = *move * track.mean;
    track.covariance = turn * track.covariance * turn.transpose();
  }
}

MapObject GatedMapper::describe(const Track& track) const {
  const Shape& shape = track.landmark.shape;
  MapObject object = track.landmark.describe(shape.empty() ? OrientedBox{} : shape.fit().box);
  object.position = track.mean;
  object.covariance = track.covariance;
  object.confirmed = is_confirmed(track);
  return object;
}

std::vector<MapObject> GatedMapper::objects() const {
  std::vector<MapObject> objects;
  objects.reserve(tracks_.size());
  for (const Track& track : tracks_) objects.push_back(describe(track));
  return objects;
}

StoredObjects GatedMapper::store() const {
  StoredObjects stored{.next_id = next_id_};
  for (const Track& track : tracks_) {
    if (!is_confirmed(track)) continue;
    ObjectLandmark& landmark =
        stored.objects.emplace_back(track.landmark, describe(track)).landmark;
    landmark.shape.hang_on(landmark.anchor);
    // The covariance already holds all runs, so it is one piece.
    if (landmark.last_stamp == kLongAgo) continue;
    landmark.provenance.evidence = {
        {run_, landmark.observations, landmark.to_anchor(track.covariance)}};
  }
  return stored;
}

void GatedMapper::load(StoredObjects stored, RunId run) {
  tracks_.clear();
  for (auto& [landmark, estimate] : stored.objects) {
    tracks_.push_back({std::move(landmark), estimate.position, estimate.covariance});
  }
  next_id_ = stored.next_id;
  run_ = run;
}

bool GatedMapper::is_confirmed(const Track& track) const {
  return track.landmark.observations >= options_.min_observations;
}

/// Equations 12 and 13.
double GatedMapper::cost(const Observation& observation, const Track& track) const {
  if (observation.class_name != track.landmark.classes.likeliest()) return HUGE_VAL;
  const Vec3 gap = observation.position - track.mean;
  const double distance =
      euclidean_ ? gap.norm()
                 : gap.dot((track.covariance + observation.covariance).inverse() * gap);
  const double gate = euclidean_ ? options_.euclidean_gate : options_.mahalanobis_gate;
  return distance <= gate ? distance : HUGE_VAL;
}

/// Equations 15 and 16.
void GatedMapper::fuse(const Observation& observation, const ObservationFrame& frame,
                       Track& track) const {
  const bool discounted = correlated_ && repeats_last_view(track.landmark, frame);
  const Mat3 added =
      (discounted ? options_.correlated_weight : 1) * observation.covariance.inverse();
  track.covariance = (track.covariance.inverse() + added).inverse().eval();
  track.mean += track.covariance * added * (observation.position - track.mean);
}

}  // namespace sigmaslam
