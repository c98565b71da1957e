#include "submaps/map_aligner.h"

#include <Eigen/LU>

namespace sigmaslam {
namespace {

constexpr std::size_t kFramePoints = 200;
constexpr std::size_t kSubmapPoints = 1000;
constexpr int kLeastSharedLandmarks = 100;

// Dense errors are correlated, so a factor counts as this many independent points. Stereo's follow
// edges and texture from frame to frame, and come from the same pictures as the landmarks'.
constexpr double kSensorPoints = 10;
constexpr double kStereoPoints = 2;

// A submap drifts too, so it is trusted only over a few keyframes, and a partner, whose anchor lies
// far back, for this share of that.
constexpr KeyframeId kReferenceSpan = 4;
constexpr double kPartnerShare = 0.1;

// The estimator's error from one frame to the next.
constexpr double kStepShift = 0.005;  // m
constexpr double kStepTurn = 0.0025;  // rad

Constraint constraint_of(const Alignment& alignment, const Submap& submap, KeyframeId keyframe,
                         const Pose& points_from_keyframe = {}) {
  const Pose& volume_from_anchor = submap.header().volume_from_anchor;
  const Pose volume_from_keyframe = alignment.volume_from_points * points_from_keyframe;
  Mat6 turn = Mat6::Zero();
  turn.topLeftCorner<3, 3>() = turn.bottomRightCorner<3, 3>() = volume_from_anchor.rotationMatrix();
  const Vec3 lever =
      alignment.volume_from_points.translation() - volume_from_keyframe.translation();
  const Mat6 by_delta = rigid_transport(lever) * turn;
  return {submap.anchor(), keyframe, volume_from_anchor.inverse() * volume_from_keyframe,
          by_delta.transpose() * alignment.information * by_delta};
}

/// The most likely pose by an alignment and by the estimator's step since the last frame.
Alignment blend(const Alignment& alignment, const Pose& predicted) {
  Mat6 total = alignment.information;
  total.diagonal().head<3>().array() += 1 / (kStepShift * kStepShift);
  total.diagonal().tail<3>().array() += 1 / (kStepTurn * kStepTurn);
  const Vec6 pull = alignment.information * difference(alignment.volume_from_points, predicted);
  return {perturb(predicted, total.inverse() * pull), total};
}

}  // namespace

MapAligner::MapAligner(Depth depth)
    : independent_points_(depth == Depth::kSensor ? kSensorPoints : kStereoPoints) {}

void MapAligner::follow(std::span<const KeyframeRecord> keyframes, const KeyframePoses& poses) {
  for (const KeyframeRecord& keyframe : keyframes) {
    in_view_.clear();
    for (const auto& point : keyframe.points) in_view_.push_back(point.landmark.id);
    if (filling_) note_landmarks();
  }
  if (!filling_) return;
  Estimate& last = filling_->last;
  if (const auto found = poses.find(last.keyframe); found != poses.end()) {
    last.world_from_body =
        found->second * last.world_from_keyframe.inverse() * last.world_from_body;
    last.world_from_keyframe = found->second;
  }
}

void MapAligner::note_landmarks() {
  auto& own = landmarks_[filling_->anchor];
  for (const LandmarkId landmark : in_view_) {
    if (!own.insert(landmark).second) continue;
    for (const auto& [anchor, theirs] : landmarks_) {
      if (anchor != filling_->anchor && theirs.contains(landmark)) ++filling_->shared[anchor];
    }
  }
}

const Submap* MapAligner::partner(const SubmapSet& map) const {
  for (const auto& [anchor, count] : filling_->shared) {
    if (count < kLeastSharedLandmarks) continue;
    const auto found = std::ranges::find(map.submaps(), anchor, &Submap::anchor);
    if (found != map.submaps().end()) return &*found;
  }
  return nullptr;
}

Pose MapAligner::align_frame(const SubmapSet& map, const DepthImage& depth,
                             const Estimate& estimate, bool is_keyframe) {
  if (!filling_ || !map.is_filling()) return estimate.world_from_body;
  const Submap& current = map.submaps().back();
  const std::vector<SurfacePoint> points = surface_points(depth);
  Pose& pose = filling_->volume_from_last;
  pose *= filling_->last.world_from_body.inverse() * estimate.world_from_body;
  filling_->last = estimate;

  auto fit = align(current.volume(), points, pose, kFramePoints);
  if (!fit) return current.volume_from_world().inverse() * pose;
  fit->information *= independent_points_;
  const Alignment blended = blend(*fit, pose);
  pose = blended.volume_from_points;
  Pose world_from_body = current.volume_from_world().inverse() * pose;
  if (!is_keyframe) return world_from_body;

  const Constraint on_anchor = constraint_of(*fit, current, estimate.keyframe);
  auto& reference = filling_->on_reference;
  constraints_.push_back(reference ? on_anchor.seen_from_parent(*reference) : on_anchor);
  if (estimate.keyframe - constraints_.back().anchor >= kReferenceSpan) {
    const Constraint back = constraint_of(blended, current, estimate.keyframe).reversed();
    reference = {back.keyframe, back.anchor, back.anchor_from_keyframe, back.information.inverse()};
    if (const Submap* older = partner(map)) {
      align_to(*older, points, estimate.world_from_body, kFramePoints, estimate.keyframe, {});
    }
  }
  return world_from_body;
}

void MapAligner::start_submap(const SubmapSet& map, const Estimate& estimate) {
  const std::span<const Submap> submaps = map.submaps();
  if (const Submap* older = filling_ ? partner(map) : nullptr) {
    const Submap& finished = submaps[submaps.size() - 2];
    align_to(*older, surface_points(finished.volume()), finished.volume_from_world().inverse(),
             kSubmapPoints, finished.anchor(), finished.header().volume_from_anchor);
  }
  std::erase_if(landmarks_, [&](const auto& entry) {
    return std::ranges::find(submaps, entry.first, &Submap::anchor) == submaps.end();
  });
  filling_ = {estimate.keyframe, estimate,
              submaps.back().volume_from_world() * estimate.world_from_body};
  note_landmarks();
}

void MapAligner::align_to(const Submap& partner, std::span<const SurfacePoint> points,
                          const Pose& world_from_points, std::size_t max_points,
                          KeyframeId keyframe, const Pose& points_from_keyframe) {
  auto fit =
      align(partner.volume(), points, partner.volume_from_world() * world_from_points, max_points);
  partner.evict();
  if (!fit) return;
  fit->information *= kPartnerShare * independent_points_;
  constraints_.push_back(constraint_of(*fit, partner, keyframe, points_from_keyframe));
}

}  // namespace sigmaslam
