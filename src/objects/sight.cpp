#include "objects/sight.h"

#include <algorithm>
#include <cmath>

namespace sigmaslam {
namespace {

// How far a point may lie from the measured surface, besides the depth's own noise.
constexpr double kToleranceBase = 0.04;  // m
constexpr double kTolerancePerMetre = 0.03;
constexpr double kSidewaysTolerance = 0.025;  // m; a thin part is easily missed by this much

/// The least depth on a 3 x 3 grid; the middle must be known.
float nearest_around(const cv::Mat1f& depth, cv::Point at, int step) {
  float nearest = depth(at);
  for (const int y : {at.y - step, at.y, at.y + step}) {
    for (const int x : {at.x - step, at.x, at.x + step}) {
      const float there = depth(std::clamp(y, 0, depth.rows - 1), std::clamp(x, 0, depth.cols - 1));
      if (there > 0) nearest = std::min(nearest, there);
    }
  }
  return nearest;
}

}  // namespace

Sight::Sight(const RigCamera& detector, const DepthImage& depth, const Pose& world_from_body,
             double max_depth)
    : detector_(&detector.model),
      depth_(&depth),
      world_from_depth_(world_from_body * depth.body_from_camera),
      detector_from_depth_(detector.body_from_camera.inverse() * depth.body_from_camera),
      max_depth_(max_depth) {}

Sight::Visibility Sight::look_at(std::span<const Vec3> world_points) const {
  const Pose depth_from_world = world_from_depth_.inverse();
  const double share = 1 / static_cast<double>(world_points.size());
  Visibility visibility;
  for (const Vec3& world_point : world_points) {
    const Vec3 point = depth_from_world * world_point;
    if (point.z() <= 0 || point.z() > max_depth_) continue;
    const Vec2 pixel = depth_->camera.project(point).array().round();
    if (pixel.minCoeff() < 0 || pixel.x() >= depth_->depth.cols ||
        pixel.y() >= depth_->depth.rows) {
      continue;
    }
    const std::optional<Vec2> in_picture = detector_->project(detector_from_depth_ * point);
    if (!in_picture || !detector_->contains(*in_picture)) continue;

    const cv::Point at(static_cast<int>(pixel.x()), static_cast<int>(pixel.y()));
    if (!(depth_->depth(at) > 0)) continue;
    const double tolerance =
        kToleranceBase + kTolerancePerMetre * point.z() + 3 * depth_->sigma(at);
    if (depth_->depth(at) < point.z() - tolerance) continue;
    const int step =
        1 + static_cast<int>(std::min(kSidewaysTolerance / point.z(), 0.1) * depth_->camera.fx);
    const bool through = nearest_around(depth_->depth, at, step) > point.z() + tolerance;
    (through ? visibility.absent : visibility.present) += share;
  }
  return visibility;
}

}  // namespace sigmaslam
