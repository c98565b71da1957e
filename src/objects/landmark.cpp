#include "objects/landmark.h"

#include <algorithm>
#include <cmath>

#include "objects/sight.h"

namespace sigmaslam {
namespace {

// Log-odds for one frame. They are small because a detector's errors last for many frames.
constexpr double kPerDetection = 0.6;
constexpr double kPerScore = 1.2;
constexpr double kOverlooked = -0.1;  // its surface is in view, and the detector passed over it
constexpr double kGone = -1.5;        // the depth image shows free space in its place
constexpr double kLimit = 8;
// Depth sees through this share of a thin or open object that is still there.
constexpr double kUsualAbsence = 0.4;

}  // namespace

void Existence::detected(double score) { add(kPerDetection + kPerScore * score); }

void Existence::missed(const Sight& sight, const Shape& shape) {
  const auto [present, absent] = sight.look_at(shape.recent_fit().probes);
  const double gone = std::max(0.0, absent - kUsualAbsence) / (1 - kUsualAbsence);
  add(kOverlooked * present * present + kGone * gone);
}

double Existence::probability() const { return 1 / (1 + std::exp(-log_odds_)); }

void Existence::add(double evidence) {
  log_odds_ = std::clamp(log_odds_ + evidence, -kLimit, kLimit);
}

void Landmark::count(const Observation& observation, const ObservationFrame& frame) {
  classes.add(observation.class_name, observation.score);
  existence.detected(observation.score);
  ++observations;
  last_stamp = frame.stamp;
  last_camera = frame.camera;
}

std::optional<Pose> Landmark::follow_anchor(const KeyframePoses& poses) {
  const auto found = poses.find(anchor.keyframe);
  if (found == poses.end() || found->second.params() == anchor.world_from_keyframe.params()) {
    return std::nullopt;
  }
  const Pose new_from_old = found->second * anchor.world_from_keyframe.inverse();
  anchor.world_from_keyframe = found->second;
  shape.move(new_from_old);
  if (last_camera) last_camera = new_from_old * *last_camera;
  return new_from_old;
}

MapObject Landmark::describe(const OrientedBox& box) const {
  return {.id = id,
          .class_name = classes.likeliest(),
          .class_probabilities = classes.probabilities(),
          .size = box.size,
          .existence = existence.probability(),
          .observations = observations,
          .axes = box.axes};
}

}  // namespace sigmaslam
