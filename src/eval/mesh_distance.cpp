#include "eval/mesh_distance.h"

#include <embree4/rtcore.h>

#include <Eigen/Geometry>

namespace sigmaslam {
namespace {

using Triangle = std::array<Vec3, 3>;

/// A point of a cloud is a triangle without extent.
Triangle triangle_of(const Mesh& mesh, unsigned index) {
  Triangle corners;
  for (int i = 0; i < 3; ++i) {
    corners[i] =
        mesh.vertices[mesh.triangles.empty() ? index : mesh.triangles[index][i]].cast<double>();
  }
  return corners;
}

Vec3 nearest_on(const Triangle& corners, const Vec3& point) {
  const Vec3 normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
  bool above_face = normal.squaredNorm() > 0;
  Vec3 best = corners[0];
  for (int i = 0; i < 3; ++i) {
    const Vec3 edge = corners[(i + 1) % 3] - corners[i];
    const Vec3 offset = point - corners[i];
    if (edge.squaredNorm() == 0) continue;
    above_face &= edge.cross(offset).dot(normal) >= 0;
    const Vec3 on_edge =
        corners[i] + std::clamp(offset.dot(edge) / edge.squaredNorm(), 0.0, 1.0) * edge;
    if ((point - on_edge).squaredNorm() < (point - best).squaredNorm()) best = on_edge;
  }
  return above_face ? point - normal * (normal.dot(point - corners[0]) / normal.squaredNorm())
                    : best;
}

void bound_triangle(const RTCBoundsFunctionArguments* arguments) {
  Eigen::AlignedBox3f box;
  const Mesh& mesh = *static_cast<const Mesh*>(arguments->geometryUserPtr);
  for (const Vec3& corner : triangle_of(mesh, arguments->primID)) box.extend(corner.cast<float>());
  *arguments->bounds_o = {box.min().x(), box.min().y(), box.min().z(), 0,
                          box.max().x(), box.max().y(), box.max().z(), 0};
}

struct Search {
  const Mesh& mesh;
  Vec3 point;
  double distance;
  std::optional<Vec3> nearest;
};

bool try_triangle(RTCPointQueryFunctionArguments* arguments) {
  Search& search = *static_cast<Search*>(arguments->userPtr);
  const Vec3 candidate = nearest_on(triangle_of(search.mesh, arguments->primID), search.point);
  const double distance = (candidate - search.point).norm();
  if (distance > search.distance) return false;
  search.distance = distance;
  search.nearest = candidate;
  arguments->query->radius = static_cast<float>(distance);
  return true;
}

}  // namespace

struct MeshDistance::Scene {
  const Mesh& mesh;
  RTCDevice device = rtcNewDevice(nullptr);
  RTCScene scene = rtcNewScene(device);
};

MeshDistance::MeshDistance(const Mesh& mesh) : scene_(std::make_unique<Scene>(mesh)) {
  RTCGeometry geometry = rtcNewGeometry(scene_->device, RTC_GEOMETRY_TYPE_USER);
  rtcSetGeometryUserPrimitiveCount(
      geometry, mesh.triangles.empty() ? mesh.vertices.size() : mesh.triangles.size());
  rtcSetGeometryUserData(geometry, const_cast<Mesh*>(&mesh));
  rtcSetGeometryBoundsFunction(geometry, bound_triangle, nullptr);
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene_->scene, geometry);
  rtcReleaseGeometry(geometry);
  rtcCommitScene(scene_->scene);
}

MeshDistance::~MeshDistance() {
  rtcReleaseScene(scene_->scene);
  rtcReleaseDevice(scene_->device);
}

std::optional<Vec3> MeshDistance::nearest(const Vec3& point, double radius) const {
  const Eigen::Vector3f centre = point.cast<float>();
  RTCPointQuery query{centre.x(), centre.y(), centre.z(), 0, static_cast<float>(radius)};
  RTCPointQueryContext context;
  rtcInitPointQueryContext(&context);
  Search search{scene_->mesh, point, radius};
  rtcPointQuery(scene_->scene, &query, &context, try_triangle, &search);
  return search.nearest;
}

}  // namespace sigmaslam
