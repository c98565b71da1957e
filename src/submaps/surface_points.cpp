#include "submaps/surface_points.h"

namespace sigmaslam {
namespace {

constexpr int kColumns = 36;
constexpr int kPatchRadius = 2;  // px
constexpr std::size_t kMostFromVolume = 4000;
constexpr float kMaxSigma = 0.1;  // m
constexpr int kLeastHits = 3;

/// The depth at a pixel from the patch round it, if that is flat: on a plane, the inverse depths of
/// opposite pixels have the middle one's as their mean.
std::optional<double> patch_depth(const DepthImage& image, int x, int y) {
  const double depth = image.depth(y, x);
  const double tolerance = 3 * image.sigma(y, x) / (depth * depth);
  double sum = 0;
  for (int v = -kPatchRadius; v <= kPatchRadius; ++v) {
    for (int u = -kPatchRadius; u <= kPatchRadius; ++u) {
      const double mean = 0.5 / image.depth(y + v, x + u) + 0.5 / image.depth(y - v, x - u);
      if (!(std::abs(mean - 1 / depth) <= tolerance)) return std::nullopt;
      sum += mean;
    }
  }
  return std::pow(2 * kPatchRadius + 1, 2) / sum;
}

}  // namespace

std::vector<SurfacePoint> surface_points(const DepthImage& image) {
  std::vector<SurfacePoint> points;
  const int stride = std::max(2 * kPatchRadius + 1, image.depth.cols / kColumns);
  for (int y = stride / 2; y < image.depth.rows - kPatchRadius; y += stride) {
    for (int x = stride / 2; x < image.depth.cols - kPatchRadius; x += stride) {
      if (!(image.depth(y, x) > 0 && image.sigma(y, x) <= kMaxSigma)) continue;
      const std::optional<double> depth = patch_depth(image, x, y);
      if (!depth) continue;
      const Vec3 point = image.camera.back_project({x, y}, *depth);
      points.push_back({image.body_from_camera * point,
                        image.body_from_camera.so3() * -point.normalized(), image.sigma(y, x)});
    }
  }
  return points;
}

std::vector<SurfacePoint> surface_points(const Volume& volume) {
  std::vector<Vec3> centres;  // of each block's cell that is nearest to a well-seen surface
  volume.for_each_block([&](const Index3& first, const Block& block) {
    const auto remoteness = [](const Cell& cell) {
      return cell.hits < kLeastHits ? INT_MAX : std::abs(cell.log_odds) / cell.hits;
    };
    const Cell* best = &*std::ranges::min_element(block.all(), {}, remoteness);
    if (best->hits < kLeastHits || std::abs(best->log_odds) > Cell::kLogOddsSteps) return;
    centres.push_back(volume.centre(first + block.offset(best - block.cells), block.level));
  });
  std::vector<SurfacePoint> points;
  VolumeReader reader(volume);
  for (std::size_t i = 0; i < centres.size(); i += 1 + centres.size() / kMostFromVolume) {
    // Two of Newton's steps to L = 0.
    auto near = reader.nearest_surface(centres[i]);
    if (!near) continue;
    const Vec3 closer = centres[i] - near->distance * near->outward;
    near = reader.nearest_surface(closer);
    if (near)
      points.push_back({closer - near->distance * near->outward, near->outward, near->sigma});
  }
  return points;
}

}  // namespace sigmaslam
