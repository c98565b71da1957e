#include "eval/mesh_error.h"

#include <tbb/parallel_for.h>

#include <Eigen/Cholesky>
#include <algorithm>

#include "base/random.h"

namespace sigmaslam {
namespace {

constexpr std::size_t kMaxSamples = 1'000'000;
constexpr std::size_t kIcpSamples = 20'000;
constexpr int kIcpSteps = 10;                      // at each radius
constexpr std::array kIcpRadii = {0.5, 0.2, 0.1};  // m

}  // namespace

std::vector<Vec3> thin_points(const std::vector<Eigen::Vector3f>& points, double spacing) {
  std::vector<std::pair<std::array<float, 3>, std::uint32_t>> cubes;
  cubes.reserve(points.size());
  for (const Eigen::Vector3f& point : points) {
    const Eigen::Array3f cube = (point.cast<double>() / spacing).array().floor().cast<float>();
    cubes.emplace_back(std::array{cube.x(), cube.y(), cube.z()}, cubes.size());
  }
  std::ranges::sort(cubes);
  const auto repeats = std::ranges::unique(cubes, {}, [](const auto& cube) { return cube.first; });
  cubes.erase(repeats.begin(), repeats.end());
  std::vector<Vec3> thinned(std::min(cubes.size(), kMaxSamples));
  for (std::size_t i = 0; i < thinned.size(); ++i) {
    thinned[i] = points[cubes[i * cubes.size() / thinned.size()].second].cast<double>();
  }
  return thinned;
}

std::vector<Vec3> sample_surface(const Mesh& mesh, double spacing) {
  if (mesh.triangles.empty()) return thin_points(mesh.vertices, spacing);
  const auto edge = [&](const auto& triangle, int i) -> Vec3 {
    return mesh.vertices[triangle[i]].template cast<double>() -
           mesh.vertices[triangle[0]].template cast<double>();
  };
  const auto area = [&](const auto& each) { return edge(each, 1).cross(edge(each, 2)).norm() / 2; };
  double total = 0;
  for (const auto& triangle : mesh.triangles) total += area(triangle);
  const double area_each = std::max(spacing * spacing, total / kMaxSamples);

  Random random(1);
  std::vector<Vec3> samples;
  double covered = 0;
  for (const auto& triangle : mesh.triangles) {
    covered += area(triangle);
    while (static_cast<double>(samples.size()) * area_each < covered) {
      const double reach = std::sqrt(random.uniform());
      const double across = random.uniform();
      samples.emplace_back(mesh.vertices[triangle[0]].cast<double>() +
                           reach * (across * edge(triangle, 1) + (1 - across) * edge(triangle, 2)));
    }
  }
  return samples;
}

Pose align_to_surface(const std::vector<Vec3>& points, const MeshDistance& truth,
                      Pose truth_from_points) {
  const std::size_t stride = points.size() / kIcpSamples + 1;
  for (const double radius : kIcpRadii) {
    for (int step = 0; step < kIcpSteps; ++step) {
      Mat6 information = 1e-3 * Mat6::Identity();  // a lone wall leaves directions free
      Vec6 pull = Vec6::Zero();
      for (std::size_t i = 0; i < points.size(); i += stride) {
        const Vec3 point = truth_from_points * points[i];
        const std::optional<Vec3> nearest = truth.nearest(point, radius);
        if (!nearest) continue;
        // The way to the nearest point is the surface's normal there.
        const Vec3 normal = (*nearest - point).normalized();
        Vec6 jacobian;
        jacobian << normal, (point - truth_from_points.translation()).cross(normal);
        information += jacobian * jacobian.transpose();
        pull += jacobian * (*nearest - point).norm();
      }
      truth_from_points = perturb(truth_from_points, information.ldlt().solve(pull));
    }
  }
  return truth_from_points;
}

std::vector<double> distances_to(const MeshDistance& surface, const std::vector<Vec3>& points,
                                 const Pose& surface_from_points) {
  std::vector<double> distances(points.size());
  tbb::parallel_for(std::size_t{0}, points.size(), [&](std::size_t i) {
    const Vec3 point = surface_from_points * points[i];
    const std::optional<Vec3> nearest = surface.nearest(point);
    distances[i] = nearest ? (*nearest - point).norm() : HUGE_VAL;
  });
  return distances;
}

double share_within(const MeshDistance& surface, const std::vector<Vec3>& points,
                    const Pose& surface_from_points, double radius) {
  const auto near = std::ranges::count_if(points, [&](const Vec3& point) {
    return surface.nearest(surface_from_points * point, radius).has_value();
  });
  return static_cast<double>(near) / static_cast<double>(points.size());
}

}  // namespace sigmaslam
