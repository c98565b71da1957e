#include "report/scene.h"

#include <fmt/format.h>

#include <Eigen/Geometry>
#include <algorithm>

#include "report/markup.h"
#include "volume/coarsening.h"

namespace sigmaslam::report {
namespace {

using Eigen::Vector3f;

constexpr std::size_t kMeshBytes = 9'000'000;  // a third more in the page

constexpr std::string_view kScript =
#include "scene_script.inc"
    ;

std::size_t bytes_of(const Mesh& mesh) {
  return std::span(mesh.vertices).size_bytes() + 3 * mesh.vertices.size() +
         std::span(mesh.triangles).size_bytes();
}

template <class Value>
std::string array_element(std::string_view name, const std::vector<Value>& values) {
  return fmt::format(
      "<script type=text/plain id={}>{}</script>\n", name,
      base64({reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()}));
}

std::string mesh_arrays(const Mesh& whole, const Pose& scene_from_world) {
  Mesh mesh = fit_mesh(whole, kMeshBytes);
  for (Vector3f& vertex : mesh.vertices)
    vertex = (scene_from_world * Vec3(vertex.cast<double>())).cast<float>();
  const std::array<float, 256> tone = tone_curve(mesh);
  for (auto& colour : mesh.colours) {
    for (std::uint8_t& level : colour) level = static_cast<std::uint8_t>(tone[level]);
  }
  return array_element("vertices", mesh.vertices) + array_element("colours", mesh.colours) +
         array_element("triangles", mesh.triangles);
}

/// Both ends of each segment.
void add_segments(const std::vector<Vec3>& stroke, const Pose& scene_from_world,
                  std::vector<Vector3f>& ends) {
  for (std::size_t i = 1; i < stroke.size(); ++i) {
    for (const Vec3& end : {stroke[i - 1], stroke[i]})
      ends.emplace_back((scene_from_world * end).cast<float>());
  }
}

std::string path_array(const Trajectory& trajectory, const Pose& scene_from_world) {
  constexpr std::size_t kMaxPoints = 10'000;
  std::vector<Vec3> stroke;
  for (std::size_t i = 0; i < trajectory.size(); i += trajectory.size() / kMaxPoints + 1)
    stroke.push_back(trajectory[i].world_from_body.translation());
  std::vector<Vector3f> ends;
  add_segments(stroke, scene_from_world, ends);
  return array_element("path", ends);
}

/// How far along the view's axis the middle of the points lies.
double middle_depth(const MeshView& view, std::span<const Vector3f> points) {
  const Pose camera_from_world = view.world_from_camera.inverse();
  double sum = 0;
  for (const Vector3f& point : points) sum += (camera_from_world * Vec3(point.cast<double>())).z();
  return points.empty() ? 1 : sum / static_cast<double>(points.size());
}

}  // namespace

std::vector<Vec3> box_stroke(const MapObject& object) {
  std::vector<Vec3> stroke;
  // The bits of a number are a corner's sides.
  for (const int corner : {0, 1, 3, 2, 0, 4, 5, 1, 5, 7, 3, 7, 6, 2, 6, 4}) {
    const Vec3 side = Vec3(corner & 1, corner >> 1 & 1, corner >> 2).array() - 0.5;
    stroke.emplace_back(object.position + object.axes * side.cwiseProduct(object.size));
  }
  return stroke;
}

Mesh fit_mesh(Mesh mesh, std::size_t max_bytes) {
  constexpr double kBytesPerCell = 45;  // a vertex and two triangles, and more on a slope
  mesh.colours.resize(mesh.vertices.size(), {200, 200, 200});
  if (bytes_of(mesh) <= max_bytes) return mesh;
  double area = 1e-6;
  for (const auto& [a, b, c] : mesh.triangles) {
    const std::vector<Vector3f>& at = mesh.vertices;
    area += (at[b] - at[a]).cross(at[c] - at[a]).norm() / 2;
  }
  double resolution = std::sqrt(area * kBytesPerCell / static_cast<double>(max_bytes));
  while (true) {
    Mesh coarse = coarsened(mesh, resolution);
    if (bytes_of(coarse) <= max_bytes) return coarse;
    resolution *= 1.2;
  }
}

std::string turning_scene(const RunResult& result, const RunFigures& figures, const MeshView& view,
                          std::span<const Vector3f> points, std::string_view still) {
  constexpr std::size_t kMaxObjects = 2000;
  // The scene's z is up, and it turns about its origin.
  const double distance = middle_depth(view, points);
  const Rotation level = level_from_world(view.up);
  const Pose scene_from_world(level, -(level * (view.world_from_camera * Vec3(0, 0, distance))));
  const Vec3 axis = level * (view.world_from_camera.so3() * Vec3::UnitZ());

  std::vector<Vector3f> boxes;
  std::string labels;
  for (std::size_t i = 0; i < std::min(figures.objects.size(), kMaxObjects); ++i) {
    const MapObject& object = figures.objects[i];
    add_segments(box_stroke(object), scene_from_world, boxes);
    const Vec3 at = scene_from_world * object.position;
    labels += fmt::format("<span data-at='{:.2f} {:.2f} {:.2f}'>{}</span>", at.x(), at.y(), at.z(),
                          escape(object.class_name));
  }
  const double cut = view.cut + scene_from_world.translation().z();
  return fmt::format(
      "<div id=still>{}</div><div id=scene hidden data-heading={:.4f} data-pitch={:.4f} "
      "data-distance={:.3f} data-focal={:.4f} data-cut={:.3f}>"
      "<div class=stage><canvas tabindex=0></canvas>{}</div><p class=note>"
      "<label>Cut at a height <input type=range step=any></label> Drag or press the arrow keys to "
      "turn, with Shift to move. Scroll or press + and &minus; to zoom.</p></div>\n"
      "{}{}{}<script>{}</script>",
      still, std::atan2(axis.y(), axis.x()), -std::asin(axis.z()), distance,
      view.camera.fx / view.camera.width, std::min(cut, 1e9), labels,
      mesh_arrays(*result.mesh, scene_from_world), path_array(result.trajectory, scene_from_world),
      array_element("boxes", boxes), kScript);
}

}  // namespace sigmaslam::report
