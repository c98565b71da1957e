#include "objects/measurement.h"

#include <fmt/format.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <map>

#include "io/detection_file.h"
#include "objects/look.h"
#include "objects/robust_depth.h"
#include "objects/segmentation.h"

namespace sigmaslam {
namespace {

constexpr double kCore = 0.6;     // what is left of a box after a fifth goes from each side
constexpr double kBorder = 0.01;  // of the picture's width: a side this near its edge is cut
constexpr float kCutQuality = 0.3F;
constexpr double kNestedShare = 0.8;
constexpr double kNestedDistance = 0.7;  // of the larger radius

/// The part of the box that lies in the picture, if it has an area.
std::optional<PixelBox> clip(const Detection& box, const Camera& camera) {
  if (!Eigen::Vector4d(box.x1, box.y1, box.x2, box.y2).allFinite()) return std::nullopt;
  const PixelBox picture(Vec2(-0.5, -0.5), Vec2(camera.width() - 0.5, camera.height() - 0.5));
  PixelBox inside = picture.intersection({Vec2(box.x1, box.y1), Vec2(box.x2, box.y2)});
  if (inside.sizes().minCoeff() <= 0) return std::nullopt;
  return inside;
}

/// Left, top, right and bottom, in the depth camera's frame. Through a distorting lens a side is
/// curved; its chord stands in.
std::array<Surface::Side, 4> sides_of(const PixelBox& box, const Sight& sight) {
  const Camera& camera = sight.detector();
  const Pinhole& pinhole = sight.depth().camera;
  const Rotation depth_from_detector = sight.detector_from_depth().so3().inverse();
  const std::array<Vec2, 4> corners{Vec2(box.min().x(), box.max().y()), box.min(),
                                    Vec2(box.max().x(), box.min().y()), box.max()};
  std::array<Surface::Side, 4> sides;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const Vec2& next = corners[(i + 1) % corners.size()];
    const std::optional<Vec3> from = camera.unproject(corners[i]);
    const std::optional<Vec3> to = camera.unproject(next);
    sides[i].cut = true;
    if (!from || !to) continue;
    sides[i].inward = depth_from_detector * from->cross(*to).normalized();
    const Vec3 middle = depth_from_detector * (*from + *to);
    const Vec2 pixel = pinhole.project(middle);
    const bool has_depth = middle.z() > 0 && pixel.minCoeff() >= 0 && pixel.x() < pinhole.width &&
                           pixel.y() < pinhole.height;
    sides[i].cut =
        !has_depth || !camera.contains(0.5 * (corners[i] + next), kBorder * camera.width());
  }
  return sides;
}

/// Whether the point lies in the surface's box, and as far away as the surface.
bool claims(const Surface& surface, const Vec3& point) {
  const double range = (point - surface.camera).norm();
  return range >= surface.near && range <= surface.far && !surface.is_beyond(point, false, 0) &&
         !surface.is_beyond(point, true, 0);
}

Segment segment_of(const Detection& detection, const BoxSamples& samples, const Sight& sight,
                   std::span<const Observation> smaller) {
  return segment_object(samples, [&](const Vec3& point) {
    const Vec3 in_world = sight.world_from_depth() * point;
    return std::ranges::any_of(smaller, [&](const Observation& other) {
      return other.class_name != detection.class_name && claims(*other.surface, in_world);
    });
  });
}

Surface surface_of(const PixelBox& box, const BoxSamples& samples, const Segment& segment,
                   const Sight& sight) {
  Surface surface{.camera = sight.detector_from_depth().inverse().translation(),
                  .sides = sides_of(box, sight),
                  .planes = segment.planes};
  Eigen::AlignedBox3d bounds;
  for (const Vec3& point : segment.points) {
    bounds.extend(point);
    const double range = (point - surface.camera).norm();
    surface.near = std::min(surface.near, range);
    surface.far = std::max(surface.far, range);
  }
  for (std::size_t i = 0; i < surface.sides.size(); ++i) surface.sides[i].cut |= segment.hidden[i];
  surface.middle = bounds.center();
  surface.radius = 0.5 * std::max(bounds.diagonal().norm(), samples.pitch * surface.middle.z());
  const std::size_t count = std::min(segment.points.size(), Surface::kMaxPoints);
  for (std::size_t i = 0; i < count; ++i) {
    surface.points.push_back(segment.points[i * segment.points.size() / count]);
  }
  surface.move(sight.world_from_depth());
  return surface;
}

/// The point at `depth` in the depth camera that the detector sees at the box's centre (equation
/// 8).
std::optional<Vec3> back_project(const PixelBox& box, double depth, const Sight& sight) {
  const auto ray = sight.detector().unproject(box.center());
  if (!ray) return std::nullopt;
  const Pose depth_from_detector = sight.detector_from_depth().inverse();
  const Vec3& origin = depth_from_detector.translation();
  const Vec3 direction = depth_from_detector.so3() * *ray;
  if (direction.z() <= 0) return std::nullopt;
  return origin + direction * (depth - origin.z()) / direction.z();
}

std::optional<Observation> measure_one(const Detection& detection, const Sight& sight,
                                       const Estimate& estimate, const View& picture,
                                       std::span<const Observation> smaller, Skips& skips) {
  const auto skip = [&](const std::string& kind, std::string_view cause) {
    skips.add(kind, fmt::format("the {} at {} s, box [{}, {}, {}, {}]: {}", detection.class_name,
                                format_seconds(estimate.stamp), detection.x1, detection.y1,
                                detection.x2, detection.y2, cause));
    return std::nullopt;
  };
  const std::optional<PixelBox> box = clip(detection, sight.detector());
  if (!box) return skip("detections", "it covers no part of the picture");
  if (!(detection.score >= 0 && detection.score <= 1)) {
    return skip("detections", "its score is not between 0 and 1");
  }
  if (const auto fault = extras_fault(detection.class_scores, detection.embedding)) {
    return skip("detections", *fault);
  }

  const BoxSamples samples = sample_box(*box, detection, sight);
  std::vector<double> core;
  for (const BoxSamples::Cell& cell : samples.cells) {
    if (samples.has_mask ? cell.on_mask : cell.offset() <= kCore) core.push_back(cell.point.z());
  }
  const std::optional<RobustDepth> depth = robust_depth(std::move(core), sight.max_depth());
  const std::optional<Vec3> point = depth ? back_project(*box, depth->depth, sight) : std::nullopt;
  if (!point) return skip("detections_without_depth", "it holds no valid depth");

  const Vec3 position = sight.world_from_depth() * *point;
  const Mat3 rotation = sight.world_from_depth().rotationMatrix();
  Mat<3, 6> by_pose;
  by_pose << Mat3::Identity(), -skew(position - estimate.world_from_body.translation());
  const Segment segment = segment_of(detection, samples, sight, smaller);
  Observation observation{.position = position,
                          .covariance = rotation * depth->covariance() * rotation.transpose(),
                          .class_name = detection.class_name,
                          .score = detection.score,
                          .pose_covariance = by_pose * estimate.covariance * by_pose.transpose(),
                          .surface = surface_of(*box, samples, segment, sight),
                          .class_scores = detection.class_scores,
                          .look = look_of_embedding(detection.embedding)};
  if (picture.grey.empty()) return observation;
  const auto quality = static_cast<float>(detection.score * std::sqrt(box->volume()));
  observation.thumbnail = {thumbnail_of(*box, picture),
                           observation.surface->is_cut() ? kCutQuality * quality : quality};
  if (detection.embedding.empty()) {
    observation.look = look_of_picture(observation.thumbnail.picture, segment.places);
  }
  return observation;
}

/// Detectors often box both a chair and its back. One of the two would be pushed on a neighbour.
bool is_nested(const Observation& part, const Observation& whole) {
  const Surface& small = *part.surface;
  const Surface& large = *whole.surface;
  if (part.class_name != whole.class_name ||
      (small.middle - large.middle).norm() > kNestedDistance * large.radius) {
    return false;
  }
  const auto inside = std::ranges::count_if(
      small.points, [&](const Vec3& point) { return !large.is_beyond(point, false, 0); });
  return inside >= kNestedShare * small.points.size();
}

}  // namespace

std::vector<Observation> measure(std::span<const Detection> detections, const Sight& sight,
                                 const Estimate& estimate, const View& picture, Skips& skips) {
  std::multimap<double, const Detection*> by_area;
  for (const Detection& box : detections) {
    const double area = (box.x2 - box.x1) * (box.y2 - box.y1);
    by_area.emplace(std::isnan(area) ? 0 : area, &box);
  }
  std::vector<Observation> observations;
  for (const auto& [area, box] : by_area) {
    std::optional<Observation> next =
        measure_one(*box, sight, estimate, picture, observations, skips);
    if (!next) continue;
    next->detection = box - detections.data();
    std::erase_if(observations, [&](const Observation& other) { return is_nested(other, *next); });
    observations.push_back(std::move(*next));
  }
  return observations;
}

}  // namespace sigmaslam
