#include "report/mesh_renderer.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <numbers>
#include <opencv2/imgproc.hpp>

namespace sigmaslam {
namespace {

using Eigen::Vector3f;

constexpr int kOversampling = 2;
constexpr float kNear = 0.05F;  // m
const cv::Vec3b background(24, 28, 36);

struct Corner {
  Vector3f point;  // in the camera's frame
  Eigen::Vector2f pixel;
  Vector3f colour;  // lit
  bool cut = false;
};

std::vector<Corner> light_corners(const Mesh& mesh, const MeshView& view, const Pinhole& camera) {
  std::vector<Vector3f> normals(mesh.vertices.size(), Vector3f::Zero());
  for (const auto& [a, b, c] : mesh.triangles) {
    const Vector3f normal =
        (mesh.vertices[b] - mesh.vertices[a]).cross(mesh.vertices[c] - mesh.vertices[a]);
    for (const std::uint32_t index : {a, b, c}) normals[index] += normal;
  }
  const Vec3 beside_camera = view.world_from_camera.so3() * Vec3(-0.6, 0, -0.8);
  const Vector3f light = (beside_camera + 0.8 * view.up).normalized().cast<float>();
  const Pose camera_from_world = view.world_from_camera.inverse();
  const Mat3 rotation = camera_from_world.rotationMatrix();
  const std::array<float, 256> tone = tone_curve(mesh);
  std::vector<Corner> corners(mesh.vertices.size());
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Vec3 vertex = mesh.vertices[i].cast<double>();
    const Vec3 point = rotation * vertex + camera_from_world.translation();
    Vector3f colour = Vector3f::Constant(200);
    for (int c = 0; c < 3 && !mesh.colours.empty(); ++c) colour[c] = tone[mesh.colours[i][c]];
    colour *= 0.72F + 0.4F * normals[i].normalized().dot(light);
    corners[i] = {.point = point.cast<float>(),
                  .pixel = camera.project(point).cast<float>(),
                  .colour = colour,
                  .cut = !(vertex.dot(view.up) <= view.cut)};
  }
  return corners;
}

// Tests each pixel's ray against the planes through the camera and the triangle's edges, which
// needs no clipping and interpolates in true perspective.
void draw_triangle(const Corner& a, const Corner& b, const Corner& c, const Pinhole& camera,
                   MeshPicture& picture) {
  const Vector3f depths(a.point.z(), b.point.z(), c.point.z());
  if (a.cut || b.cut || c.cut || depths.maxCoeff() < kNear) return;
  Eigen::Array2f low(0, 0);
  Eigen::Array2f high(camera.width - 1, camera.height - 1);
  if (depths.minCoeff() > 0) {
    low = low.max(a.pixel.cwiseMin(b.pixel).cwiseMin(c.pixel).array().ceil());
    high = high.min(a.pixel.cwiseMax(b.pixel).cwiseMax(c.pixel).array().floor());
    if (!(low <= high).all()) return;
  } else if (const Vector3f span = (a.point - b.point).cwiseAbs() + (a.point - c.point).cwiseAbs();
             a.point.norm() > 10 * span.norm()) {
    return;  // beside the camera, far out of any pinhole's view
  }
  Eigen::Matrix3f planes;
  planes.row(0) = c.point.cross(b.point - c.point);
  planes.row(1) = a.point.cross(c.point - a.point);
  planes.row(2) = b.point.cross(a.point - b.point);
  const float volume = planes.row(0).dot(a.point);
  if (!(volume > 0)) return;         // seen from behind
  constexpr float kOverlap = 1e-3F;  // of a triangle, so that rounding leaves no cracks
  const Vector3f step = planes.col(0) / static_cast<float>(camera.fx);
  for (auto y = static_cast<int>(low.y()); y <= static_cast<int>(high.y()); ++y) {
    const Vector3f start = planes * camera.back_project(Vec2(low.x(), y), 1).cast<float>();
    for (auto x = static_cast<int>(low.x()); x <= static_cast<int>(high.x()); ++x) {
      const Vector3f weights = start + (static_cast<float>(x) - low.x()) * step;
      const float sum = weights.sum();
      if (weights.minCoeff() < -kOverlap * sum) continue;
      const float depth = volume / sum;
      if (!(depth >= kNear && depth < picture.depth(y, x))) continue;
      picture.depth(y, x) = depth;
      const Vector3f colour =
          (weights[0] * a.colour + weights[1] * b.colour + weights[2] * c.colour) / sum;
      picture.colour(y, x) = cv::Vec3f(colour.data());
    }
  }
}

/// The least and the greatest of `values`, without the strays.
std::pair<double, double> robust_range(std::vector<double> values) {
  if (values.empty()) return {0, 0};
  std::ranges::sort(values);
  const std::size_t strays = values.size() / 300;
  return {values[strays], values[values.size() - 1 - strays]};
}

}  // namespace

std::array<float, 256> tone_curve(const Mesh& mesh) {
  double sum = 1;
  for (const auto& colour : mesh.colours) sum += std::ranges::max(colour);
  const double mean = sum / (255 * static_cast<double>(mesh.colours.size()) + 2);
  const double gamma = std::clamp(std::log(0.5) / std::log(mean), 0.6, 1.0);
  std::array<float, 256> curve{};
  for (int level = 0; level < 256; ++level) {
    curve[level] = static_cast<float>(30 + 225 * std::pow(level / 255.0, gamma));
  }
  return curve;
}

MeshPicture render_mesh(const Mesh& mesh, const MeshView& view) {
  const cv::Size size(view.camera.width, view.camera.height);
  const cv::Size fine = size * kOversampling;
  const Pinhole camera = view.camera.resized(fine.width, fine.height);
  MeshPicture picture{cv::Mat3b(fine, background),
                      cv::Mat1f(fine, std::numeric_limits<float>::infinity())};
  const std::vector<Corner> corners = light_corners(mesh, view, camera);
  for (const auto& [a, b, c] : mesh.triangles) {
    draw_triangle(corners[a], corners[b], corners[c], camera, picture);
  }
  cv::resize(picture.colour, picture.colour, size, 0, 0, cv::INTER_AREA);
  cv::resize(picture.depth, picture.depth, size, 0, 0, cv::INTER_NEAREST);
  return picture;
}

Rotation level_from_world(const Vec3& up) {
  const Vec3 axis = up.cross(Vec3::UnitZ());
  const double angle = std::atan2(axis.norm(), up.z());
  return Rotation::exp(angle * (axis.isZero() ? Vec3::UnitX() : axis.normalized()));
}

MeshView overview(std::span<const Vector3f> points, const Vec3& up, double heading, double pitch,
                  cv::Size size) {
  constexpr double kQuarterTurn = std::numbers::pi / 2;
  constexpr std::size_t kMaxSamples = 20'000;
  constexpr double kFill = 0.92;  // of the picture
  const Rotation world_from_camera = level_from_world(up).inverse() *
                                     Rotation::rotZ(heading - kQuarterTurn) *
                                     Rotation::rotX(-kQuarterTurn - pitch);
  const double focal = 1.6 * size.width;
  std::vector<Vec3> turned;
  for (std::size_t i = 0; i < points.size(); i += points.size() / kMaxSamples + 1) {
    if (!points[i].allFinite()) continue;
    turned.push_back(world_from_camera.inverse() * Vec3(points[i].cast<double>()));
  }
  // On each axis, the two sides of the field of view close in until they touch the points.
  Vec3 eye(0, 0, std::numeric_limits<double>::infinity());
  for (const int axis : {0, 1}) {
    const double slope = kFill * (axis == 0 ? size.width : size.height) / 2 / focal;
    std::vector<double> lows;
    std::vector<double> highs;
    for (const Vec3& point : turned) {
      lows.push_back(point[axis] + slope * point.z());
      highs.push_back(point[axis] - slope * point.z());
    }
    const double low = robust_range(lows).first;
    const double high = robust_range(highs).second;
    eye[axis] = (low + high) / 2;
    eye.z() = std::min(eye.z(), (low - high) / (2 * slope) - 2 * kNear);
  }
  return {.camera = {size.width, size.height, focal, focal, (size.width - 1) / 2.0,
                     (size.height - 1) / 2.0},
          .world_from_camera = {world_from_camera, world_from_camera * eye},
          .up = up};
}

}  // namespace sigmaslam
