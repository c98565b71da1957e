#include "sim/scene.h"

#include <Eigen/Geometry>
#include <numbers>

namespace sigmaslam::sim {
namespace {

Face make_face(const std::array<Vec3, 4>& corners, const Paint& paint) {
  Face face{.paint = paint};
  for (int i = 0; i < 4; ++i) face.corners[i] = corners[i].cast<float>();
  const Vec3 normal = (corners[2] - corners[0]).cross(corners[3] - corners[1]).normalized();
  const Vec3 upright = std::abs(normal.z()) < 0.9 ? Vec3::UnitZ() : Vec3::UnitY();
  const Vec3 level = upright.cross(normal).normalized();
  face.normal = normal.cast<float>();
  face.tangents << level.transpose().cast<float>(), normal.cross(level).transpose().cast<float>();
  const auto light = static_cast<float>(0.82 + 0.2 * normal.dot(Vec3(0.35, 0.6, 0.72)));
  face.paint.dark *= light;
  face.paint.light *= light;
  return face;
}

}  // namespace

void Scene::add_rectangle(const Vec3& origin, const Vec3& u, const Vec3& v, const Paint& paint) {
  faces.push_back(make_face({origin, origin + u, origin + u + v, origin + v}, paint));
}

void Scene::add_prism(const Pose& world_from_base, const Vec2& bottom, const Vec2& top,
                      double height, int sides, const Paint& paint) {
  const double half_step = std::numbers::pi / sides;
  const auto rim = [&](int corner, bool upper) -> Vec3 {
    const double angle = (2 * (corner % sides) + 1) * half_step;
    const Vec2 radii = (upper ? top : bottom) / (2 * std::cos(half_step));
    return world_from_base *
           Vec3(radii.x() * std::cos(angle), radii.y() * std::sin(angle), upper ? height : 0);
  };
  for (int i = 0; i < sides; ++i) {
    faces.push_back(
        make_face({rim(i, false), rim(i + 1, false), rim(i + 1, true), rim(i, true)}, paint));
  }
  for (int i = 1; i < sides - 1; i += 2) {
    faces.push_back(
        make_face({rim(0, true), rim(i, true), rim(i + 1, true), rim(i + 2, true)}, paint));
    faces.push_back(
        make_face({rim(0, false), rim(i + 2, false), rim(i + 1, false), rim(i, false)}, paint));
  }
}

void Scene::mark_object(const std::string& class_name, std::size_t first_face,
                        const Pose& world_from_object) {
  const Pose object_from_world = world_from_object.inverse();
  Eigen::AlignedBox3d box;
  for (std::size_t i = first_face; i < faces.size(); ++i) {
    faces[i].object = static_cast<int>(objects.size());
    for (const Eigen::Vector3f& corner : faces[i].corners) {
      box.extend(object_from_world * Vec3(corner.cast<double>()));
    }
  }
  objects.push_back({.class_name = class_name,
                     .position = world_from_object * Vec3(box.center()),
                     .size = box.sizes(),
                     .yaw = world_from_object.so3().log().z()});
}

void Scene::add_copy(const Scene& original, const Vec3& shift) {
  for (Face face : original.faces) {
    for (Eigen::Vector3f& corner : face.corners) corner += shift.cast<float>();
    face.paint.offset -= face.paint.texels_per_metre * face.tangents * shift.cast<float>();
    if (face.object >= 0) face.object += static_cast<int>(objects.size());
    faces.push_back(face);
  }
  for (TrueObject object : original.objects) {
    object.position += shift;
    objects.push_back(object);
  }
}

Mesh Scene::surface() const {
  Mesh mesh;
  for (const Face& face : faces) {
    if (face.moves) continue;
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    const auto mean =
        ((face.paint.dark + face.paint.light) * 127.5F).min(255).cast<std::uint8_t>().eval();
    mesh.vertices.insert(mesh.vertices.end(), face.corners.begin(), face.corners.end());
    mesh.colours.insert(mesh.colours.end(), 4, {mean[0], mean[1], mean[2]});
    mesh.triangles.push_back({first, first + 1, first + 2});
    mesh.triangles.push_back({first, first + 2, first + 3});
  }
  return mesh;
}

}  // namespace sigmaslam::sim
