#pragma once

#include <algorithm>
#include <map>
#include <numbers>

#include "data/depth_image.h"
#include "data/mesh.h"
#include "volume/volume.h"

namespace sigmaslam::test {

/// A box-shaped room with boxes in it, off the voxel grid, and exact depth images of it.
struct Room {
  Box walls{Vec3(-1.51, -1.22, 0.03), Vec3(1.63, 1.34, 2.07)};
  std::vector<Box> things;

  static constexpr std::array<std::uint8_t, 3> kColour{200, 120, 40};

  /// A level camera that looks along `yaw`, and down by `pitch`.
  static Pose camera_at(const Vec3& position, double yaw, double pitch = 0) {
    constexpr double kQuarter = std::numbers::pi / 2;
    return {Rotation::rotZ(yaw - kQuarter) * Rotation::rotX(-kQuarter - pitch), position};
  }

  /// Views that together see all round.
  static std::vector<Pose> look_around(const Vec3& position) {
    std::vector<Pose> views;
    for (const double pitch : {0.0, 0.6, 1.2, -0.6, -1.2}) {
      for (int i = 0; i < 8; ++i)
        views.push_back(camera_at(position, i * std::numbers::pi / 4, pitch));
    }
    return views;
  }

  [[nodiscard]] DepthImage view(const Pose& world_from_camera, float sigma = 0.01F) const {
    const Pinhole camera{163, 121, 100, 100, 81, 60};
    const cv::Size size(camera.width, camera.height);
    DepthImage image{0,
                     camera,
                     Pose(),
                     cv::Mat1f(size),
                     cv::Mat1f(size, sigma),
                     cv::Mat3b(size, cv::Vec3b(kColour.data()))};
    const Mat3 rotation = world_from_camera.rotationMatrix();
    for (int i = 0; i < size.area(); ++i) {
      const Vec3 ray = rotation * camera.back_project({i % size.width, i / size.width}, 1);
      image.depth(i) = static_cast<float>(trace(world_from_camera.translation(), ray));
    }
    return image;
  }

  /// To the nearest surface.
  [[nodiscard]] double distance(const Vec3& point) const {
    const auto to = [&](const Box& box) {
      return box.contains(point) ? (point - box.min()).cwiseMin(box.max() - point).minCoeff()
                                 : box.exteriorDistance(point);
    };
    double least = to(walls);
    for (const Box& thing : things) least = std::min(least, to(thing));
    return least;
  }

  [[nodiscard]] double worst_distance(const Mesh& mesh) const {
    double worst = 0;
    for (const auto& vertex : mesh.vertices)
      worst = std::max(worst, distance(vertex.cast<double>()));
    return worst;
  }

  [[nodiscard]] double wall_area() const {
    const Vec3 size = walls.sizes();
    return 2 * (size.x() * size.y() + size.y() * size.z() + size.z() * size.x());
  }

 private:
  [[nodiscard]] double trace(const Vec3& origin, const Vec3& ray) const {
    const auto crossing = [&](const Box& box) {
      const Vec3 a = (box.min() - origin).cwiseQuotient(ray);
      const Vec3 b = (box.max() - origin).cwiseQuotient(ray);
      return std::pair(a.cwiseMin(b).maxCoeff(), a.cwiseMax(b).minCoeff());
    };
    double nearest = crossing(walls).second;
    for (const Box& thing : things) {
      const auto [in, out] = crossing(thing);
      if (in > 0 && in < out) nearest = std::min(nearest, in);
    }
    return nearest;
  }
};

/// Twice the triangle's area, along its normal.
inline Eigen::Vector3f normal_of(const Mesh& mesh, const std::array<std::uint32_t, 3>& triangle) {
  const Eigen::Vector3f& first = mesh.vertices[triangle[0]];
  return (mesh.vertices[triangle[1]] - first).cross(mesh.vertices[triangle[2]] - first);
}

inline double area_of(const Mesh& mesh) {
  double area = 0;
  for (const auto& triangle : mesh.triangles) area += normal_of(mesh, triangle).norm() / 2;
  return area;
}

/// One end of each edge that no other triangle runs back along: the rims of holes and cracks.
inline std::vector<Eigen::Vector3f> open_edges(const Mesh& mesh) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, int> balance;
  for (const auto& triangle : mesh.triangles) {
    for (int i = 0; i < 3; ++i) {
      const std::uint32_t from = triangle[i];
      const std::uint32_t to = triangle[(i + 1) % 3];
      balance[std::minmax(from, to)] += from < to ? 1 : -1;
    }
  }
  std::vector<Eigen::Vector3f> open;
  for (const auto& [edge, count] : balance) {
    if (count != 0) open.push_back(mesh.vertices[edge.first]);
  }
  return open;
}

}  // namespace sigmaslam::test
