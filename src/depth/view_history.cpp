#include "depth/view_history.h"

#include <algorithm>

namespace sigmaslam {
namespace {

constexpr double kLeastSpacing = 0.025;  // between any two views: 5 cm in a scene 2 m away
constexpr double kWidestBaseline = 0.3;  // beyond it, surfaces look too different
constexpr double kNewTurn = 0.15;        // rad; a view turned this far shows enough that is new
constexpr Stamp kOldest = 10 * kSecond;  // the scene may have changed since
constexpr std::size_t kMostEntries = 32;

double distance(const Pose& a, const Pose& b) { return (a.translation() - b.translation()).norm(); }

}  // namespace

void ViewHistory::add(const PosedPicture& view, const Estimate& estimate, double scene_depth) {
  if (!entries_.empty() && estimate.stamp - entries_.front().stamp < kOldest / 2) {
    const Pose change = entries_.front().view.world_from_camera.inverse() * view.world_from_camera;
    if (change.translation().norm() < kLeastSpacing * scene_depth / 2 &&
        change.so3().log().norm() < kNewTurn) {
      return;
    }
  }
  entries_.push_front({view, estimate.stamp, estimate.keyframe,
                       estimate.world_from_keyframe.inverse() * view.world_from_camera});
  if (entries_.size() > kMostEntries) entries_.pop_back();
}

void ViewHistory::move_anchors(const KeyframePoses& anchors) {
  for (Entry& entry : entries_) {
    if (const auto anchor = anchors.find(entry.keyframe); anchor != anchors.end()) {
      entry.view.world_from_camera = anchor->second * entry.keyframe_from_camera;
    }
  }
}

std::vector<PosedPicture> ViewHistory::choose(const Pose& world_from_camera, Stamp stamp,
                                              double scene_depth) const {
  const Vec2 middle = Vec2(camera_.width, camera_.height) / 2;
  std::vector<PosedPicture> chosen;
  for (const Entry& entry : entries_) {
    if (stamp - entry.stamp > kOldest || chosen.size() == MultiViewMatcher::kMostSources) break;
    const Pose& pose = entry.view.world_from_camera;
    const double baseline = distance(pose, world_from_camera);
    const auto crowds = [&](const PosedPicture& other) {
      return distance(pose, other.world_from_camera) < kLeastSpacing * scene_depth;
    };
    if (baseline < kLeastSpacing * scene_depth || std::ranges::any_of(chosen, crowds)) continue;
    // The first may be wider: the scene's depth is only a guess until there has been a sweep.
    if (baseline > kWidestBaseline * scene_depth && !chosen.empty()) continue;
    const double depth = std::max(scene_depth, baseline / kWidestBaseline);
    const Vec3 point = pose.inverse() * world_from_camera * camera_.back_project(middle, depth);
    if (point.z() > 0 && ((camera_.project(point) - middle).array().abs() < middle.array()).all()) {
      chosen.push_back(entry.view);
    }
  }
  return chosen;
}

}  // namespace sigmaslam
