#include "objects/box_samples.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

namespace sigmaslam {
namespace {

constexpr double kCellsAcrossRing = 32;
constexpr double kNear = 0.4;  // m; the parallax of anything nearer is not searched
constexpr double kFar = 1000;  // m
constexpr int kProbeSteps = 2;

/// Where the depth image shows the box and its ring, if they lie at `range` from the detector.
Eigen::AlignedBox2d footprint(const Vec2& centre, const Vec2& half, double range,
                              const Sight& sight) {
  const Pose depth_from_detector = sight.detector_from_depth().inverse();
  Eigen::AlignedBox2d bounds;
  for (int i = -kProbeSteps; i <= kProbeSteps; ++i) {
    for (int j = -kProbeSteps; j <= kProbeSteps; ++j) {
      const Vec2 pixel = centre + half.cwiseProduct(Vec2(i, j)) * BoxSamples::kRing / kProbeSteps;
      const std::optional<Vec3> ray = sight.detector().unproject(pixel);
      if (!ray) continue;
      const Vec3 point = depth_from_detector * (range * *ray);
      if (point.z() > 0) bounds.extend(sight.depth().camera.project(point));
    }
  }
  return bounds;
}

bool mask_holds(const Detection& detection, const Vec2& pixel) {
  const double x = (pixel.x() - detection.x1) / (detection.x2 - detection.x1);
  const double y = (pixel.y() - detection.y1) / (detection.y2 - detection.y1);
  const cv::Mat1b& mask = detection.mask;
  return x >= 0 && x < 1 && y >= 0 && y < 1 &&
         mask(static_cast<int>(y * mask.rows), static_cast<int>(x * mask.cols)) != 0;
}

}  // namespace

BoxSamples sample_box(const PixelBox& box, const Detection& detection, const Sight& sight) {
  const DepthImage& image = sight.depth();
  const Vec2 centre = box.center();
  const Vec2 half = 0.5 * box.sizes();
  const Eigen::AlignedBox2d whole(Vec2::Zero(), Vec2(image.depth.cols - 1, image.depth.rows - 1));
  const Eigen::AlignedBox2d far = footprint(centre, half, kFar, sight);
  const Eigen::AlignedBox2d region =
      far.merged(footprint(centre, half, kNear, sight)).intersection(whole);
  if (region.isEmpty()) return {};

  const double side = std::sqrt(std::min(far.volume(), region.volume()));
  const int stride = std::max(1, static_cast<int>(std::lround(side / kCellsAcrossRing)));
  const Eigen::Vector2i first = region.min().array().round().cast<int>();
  const Eigen::Vector2i last = region.max().array().round().cast<int>();
  BoxSamples samples{(last.x() - first.x()) / stride + 1, stride / image.camera.fx, {}};
  for (int y = first.y(); y <= last.y(); y += stride) {
    for (int x = first.x(); x <= last.x(); x += stride) {
      const double depth = image.depth(y, x);
      const bool valid = depth > 0 && depth <= sight.max_depth();
      const Vec3 point = image.camera.back_project(Vec2(x, y), valid ? depth : kFar);
      const auto pixel = sight.detector().project(sight.detector_from_depth() * point);
      BoxSamples::Cell& cell = samples.cells.emplace_back();
      cell.place = pixel ? (*pixel - centre).cwiseQuotient(half).eval() : Vec2::Constant(HUGE_VAL);
      if (valid) {
        cell.point = point;
        cell.sigma = image.sigma(y, x);
        cell.on_mask =
            !detection.mask.empty() && pixel && cell.offset() <= 1 && mask_holds(detection, *pixel);
        samples.has_mask |= cell.on_mask;
      }
    }
  }
  return samples;
}

}  // namespace sigmaslam
