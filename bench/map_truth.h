#pragma once

#include <fmt/format.h>

#include "base/random.h"
#include "cost.h"
#include "eval/mesh_error.h"
#include "eval/trajectory_error.h"
#include "submaps/submap_set.h"

namespace sigmaslam {

/// What the camera really had before it.
struct Seen {
  std::vector<Eigen::Vector3f> surface;  // within 5 m
  std::vector<Eigen::Vector3f> space;    // within 4 m

  void add(const cv::Mat1w& millimetres, const Camera& camera, const Pose& world_from_camera) {
    constexpr int kStride = 4;  // px
    for (int y = 0; y < millimetres.rows; y += kStride) {
      for (int x = 0; x < millimetres.cols; x += kStride) {
        const std::optional<Vec3> ray = camera.unproject({x, y});
        if (!ray || millimetres(y, x) == 0) continue;
        const auto at = [&](double range) -> Eigen::Vector3f {
          return (world_from_camera * Vec3(*ray * range)).cast<float>();
        };
        const double range = 1e-3 * millimetres(y, x) / ray->z();
        if (range < 5) surface.push_back(at(range));
        if (x % (8 * kStride) != 0 || y % (8 * kStride) != 0) continue;
        for (int i = 1; 0.1 * i < std::min(range, 4.0); ++i) space.push_back(at(0.1 * i));
      }
    }
  }
};

inline void print_quality(const SubmapSet& map, const Mesh& mesh, const Mesh& truth,
                          const Seen& seen) {
  const MeshDistance true_surface(truth);
  const std::vector<Vec3> surface = thin_points(seen.surface, 0.05);
  const auto errors = distances_to(true_surface, thin_points(mesh.vertices, 0.01), {});
  fmt::println("mean distance to the true surface {:.2f} cm", 100 * error_statistics(errors).mean);
  fmt::println("seen surface with mesh within 10 cm {:.1f}%",
               100 * share_within(MeshDistance(mesh), surface, {}, 0.1));

  const auto buried = std::ranges::count_if(surface, [&](const Vec3& point) {
    // The query reaches up to half a voxel's diagonal past its radius.
    return map.sweep_sphere(point, point, 0.1 - 0.022) == Occupancy::kFree;
  });
  fmt::println("seen surface over 10 cm inside free space {:.3f}%",
               100.0 * buried / surface.size());

  std::vector<Vec3> space = thin_points(seen.space, 0.1);
  std::erase_if(space,
                [&](const Vec3& point) { return true_surface.nearest(point, 0.2).has_value(); });
  Random random(1);
  for (int i = 1; i < std::ssize(space); ++i) std::swap(space[i], space[random.below(i)]);
  const double start = cpu_seconds();
  const auto found = std::ranges::count_if(
      space, [&](const Vec3& point) { return map.occupancy(point) == Occupancy::kFree; });
  fmt::println("free space found {:.1f}%; {:.1f} million point queries a second, in random order",
               100.0 * found / space.size(), 1e-6 * space.size() / (cpu_seconds() - start));
}

}  // namespace sigmaslam
