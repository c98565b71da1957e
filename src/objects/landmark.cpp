#include "objects/landmark.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "objects/sight.h"

namespace sigmaslam {
namespace {

// Log-odds for one frame. They are small because a detector's errors last for many frames.
constexpr double kPerDetection = 0.6;
constexpr double kPerScore = 1.2;
constexpr double kGone = -1.5;  // the depth image shows free space in its place
constexpr double kOverlooked =
    -0.5;  // for each second in which the detector passes over its surface
constexpr Stamp kMaxInterval = 250 * kMillisecond;
// Being overlooked says less of an object with many detections, and nothing from far away.
constexpr double kEstablished = 10;
constexpr double kDetectorRange = 1.5;  // times the range of the last detection
// Depth sees through this share of a thin or open object that is still there.
constexpr double kUsualAbsence = 0.4;

}  // namespace

void Existence::add(double log_odds) {
  log_odds_ = std::clamp(log_odds_ + log_odds, -kLimit, kLimit);
  probability_ = 1 / (1 + std::exp(-log_odds_));
}

ObjectLandmark ObjectLandmark::found(ObjectId id, RunId run, const Observation& first,
                                     const Anchor& anchor) {
  ObjectLandmark landmark{.id = id, .provenance = {.origin = {run, id}}};
  landmark.hang_on(anchor, first);
  return landmark;
}

void ObjectLandmark::hang_on(const Anchor& keyframe, const Observation& observation) {
  anchor = keyframe;
  shape = {};
  provenance.evidence.clear();
  pose_covariance = to_anchor(observation.pose_covariance);
}

void ObjectLandmark::count(const Observation& observation, const ObservationFrame& frame) {
  classes.add(observation);
  existence.add(kPerDetection + kPerScore * observation.score);
  ++observations;
  last_stamp = last_look = frame.stamp;
  last_camera = frame.camera;
  if (observation.thumbnail.quality > thumbnail.quality) thumbnail = observation.thumbnail;
}

double ObjectLandmark::miss(const Sight& sight, Stamp stamp) {
  const Stamp interval = stamp - std::exchange(last_look, stamp);
  const Shape::Fit& fit = shape.recent_fit();
  const auto [present, absent] = sight.look_at(fit.probes);
  existence.add(kGone * std::max(0.0, absent - kUsualAbsence) / (1 - kUsualAbsence));

  const double range = (sight.world_from_depth().translation() - fit.box.centre).norm();
  if (range <= kDetectorRange * (*last_camera - fit.box.centre).norm()) {
    existence.add(kOverlooked * to_seconds(std::min(interval, kMaxInterval)) * present * present /
                  (1 + observations / kEstablished));
  }
  return 1 - present - absent;
}

void ObjectLandmark::absorb(const ObjectLandmark& duplicate) {
  int added = duplicate.observations;
  for (const RunEvidence& piece : duplicate.provenance.evidence) {
    if (provenance.has(piece.run)) added = std::max(0, added - piece.observations);
    provenance.add(
        {piece.run, piece.observations, to_anchor(duplicate.to_world(piece.covariance))});
  }
  classes.add(duplicate.classes.votes(), 1.0 * added / duplicate.observations);
  observations += added;
  looks.absorb(duplicate.looks);
  if (duplicate.thumbnail.quality > thumbnail.quality) thumbnail = duplicate.thumbnail;
  shape.absorb(duplicate.shape);
  existence.absorb(duplicate.existence);
  if (duplicate.last_stamp > last_stamp) {
    last_stamp = duplicate.last_stamp;
    last_camera = duplicate.last_camera;
  }
}

Mat3 ObjectLandmark::to_anchor(const Mat3& covariance) const {
  const Mat3 turn = anchor.world_from_keyframe.rotationMatrix();
  return turn.transpose() * covariance * turn;
}

Mat3 ObjectLandmark::to_world(const Mat3& covariance) const {
  const Mat3 turn = anchor.world_from_keyframe.rotationMatrix();
  return turn * covariance * turn.transpose();
}

std::optional<Pose> ObjectLandmark::follow_anchor(const KeyframePoses& poses) {
  const auto found = poses.find(anchor.keyframe);
  if (found == poses.end() || found->second.params() == anchor.world_from_keyframe.params()) {
    shape.follow(poses, std::nullopt);
    return std::nullopt;
  }
  Pose new_from_old = found->second * anchor.world_from_keyframe.inverse();
  anchor.world_from_keyframe = found->second;
  shape.follow(poses, new_from_old);
  if (last_camera) last_camera = new_from_old * *last_camera;
  return new_from_old;
}

MapObject ObjectLandmark::describe(const OrientedBox& box) const {
  return {.id = id,
          .class_name = classes.likeliest(),
          .class_probabilities = classes.probabilities(),
          .size = box.size,
          .existence = existence.probability(),
          .observations = observations,
          .axes = box.axes,
          .thumbnail = thumbnail.picture};
}

MapObject ObjectLandmark::describe(const ObjectProvenance& evidence) const {
  const Shape::Fit& fit = shape.fit();
  MapObject object = describe(fit.box);
  object.position = fit.box.centre;
  object.covariance = to_world(evidence.covariance() + pose_covariance) + fit.centre_covariance;
  return object;
}

}  // namespace sigmaslam
