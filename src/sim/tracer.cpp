#include "sim/tracer.h"

#include <embree4/rtcore.h>

#include <numeric>
#include <stdexcept>

namespace sigmaslam::sim {
namespace {

using Eigen::Vector2f;
using Eigen::Vector3f;

/// The swing is Embree's motion blur: a ray's time says where the object is.
void attach(RTCDevice device, RTCScene hierarchy, const Scene& scene, const std::vector<int>& faces,
            bool moves) {
  RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_QUAD);
  const std::size_t corners = 4 * faces.size();
  const unsigned steps = moves ? 2 : 1;
  rtcSetGeometryTimeStepCount(geometry, steps);
  for (unsigned step = 0; step < steps; ++step) {
    auto* vertices = static_cast<Vector3f*>(rtcSetNewGeometryBuffer(
        geometry, RTC_BUFFER_TYPE_VERTEX, step, RTC_FORMAT_FLOAT3, sizeof(Vector3f), corners));
    const Vector3f shift(moves ? (step == 0 ? -kSwing : kSwing) : 0, 0, 0);
    for (std::size_t i = 0; i < corners; ++i) {
      vertices[i] = scene.faces[faces[i / 4]].corners[i % 4] + shift;
    }
  }
  auto* indices = static_cast<unsigned*>(rtcSetNewGeometryBuffer(
      geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT4, 4 * sizeof(unsigned), faces.size()));
  std::iota(indices, indices + corners, 0U);
  rtcCommitGeometry(geometry);
  rtcAttachGeometryByID(hierarchy, geometry, moves ? 1 : 0);
  rtcReleaseGeometry(geometry);
}

/// At most Tracer::kPacket rays.
void intersect(RTCScene hierarchy, const Eigen::Isometry3f& world_from_camera, float time,
               std::span<const Ray> rays, RTCRayHit16& packet) {
  alignas(64) std::array<int, Tracer::kPacket> valid{};
  RTCRay16& ray = packet.ray;
  for (std::size_t i = 0; i < Tracer::kPacket; ++i) {
    const Ray& given = rays[std::min(i, rays.size() - 1)];
    const Vector3f direction = world_from_camera.linear() * given.head<3>();
    valid[i] = given[3] > 0 ? -1 : 0;
    ray.org_x[i] = world_from_camera(0, 3);
    ray.org_y[i] = world_from_camera(1, 3);
    ray.org_z[i] = world_from_camera(2, 3);
    ray.dir_x[i] = direction.x();
    ray.dir_y[i] = direction.y();
    ray.dir_z[i] = direction.z();
    ray.tnear[i] = 0;
    ray.tfar[i] = std::numeric_limits<float>::infinity();
    ray.time[i] = time;
    ray.mask[i] = ~0U;
    ray.flags[i] = 0;
    packet.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
  }
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  rtcIntersect16(valid.data(), hierarchy, &packet, &arguments);
}

Eigen::Isometry3f to_float(const Pose& pose) {
  return Eigen::Isometry3f(pose.matrix().cast<float>().eval());
}

}  // namespace

Tracer::Tracer(const Scene& scene, int seed) : scene_(scene) {
  for (int i = 0; i < kPatternCount; ++i) textures_.emplace_back(static_cast<Pattern>(i), seed);
  for (std::size_t i = 0; i < scene.faces.size(); ++i) {
    faces_of_[scene.faces[i].moves ? 1 : 0].push_back(static_cast<int>(i));
  }
  RTCDevice device = rtcNewDevice(nullptr);
  if (device == nullptr) throw std::runtime_error("Embree cannot run on this machine");
  device_.reset(device, rtcReleaseDevice);
  hierarchy_.reset(rtcNewScene(device), rtcReleaseScene);
  rtcSetSceneFlags(hierarchy_.get(), RTC_SCENE_FLAG_ROBUST);  // no ray slips between two faces
  rtcSetSceneBuildQuality(hierarchy_.get(), RTC_BUILD_QUALITY_MEDIUM);
  attach(device, hierarchy_.get(), scene, faces_of_[0], false);
  if (!faces_of_[1].empty()) attach(device, hierarchy_.get(), scene, faces_of_[1], true);
  rtcCommitScene(hierarchy_.get());
}

void Tracer::trace(const Viewpoint& viewpoint, std::span<const Ray> rays,
                   std::span<Hit> hits) const {
  const Eigen::Isometry3f world_from_camera = to_float(viewpoint.world_from_camera);
  const Eigen::Isometry3f projector_from_world =
      to_float(viewpoint.world_from_projector.value_or(Pose()).inverse());
  const Vector3f swing(viewpoint.swing * kSwing, 0, 0);
  RTCRayHit16 packet;
  for (std::size_t first = 0; first < rays.size(); first += kPacket) {
    const std::size_t count = std::min<std::size_t>(kPacket, rays.size() - first);
    intersect(hierarchy_.get(), world_from_camera, (viewpoint.swing + 1) / 2,
              rays.subspan(first, count), packet);
    for (std::size_t i = 0; i < count; ++i) {
      Hit& hit = hits[first + i] = {};
      if (packet.hit.geomID[i] == RTC_INVALID_GEOMETRY_ID) continue;
      hit.face = faces_of_[packet.hit.geomID[i]][packet.hit.primID[i]];
      hit.range = packet.ray.tfar[i];
      const Face& face = scene_.faces[hit.face];
      const Vector3f direction(packet.ray.dir_x[i], packet.ray.dir_y[i], packet.ray.dir_z[i]);
      const Vector3f point = world_from_camera.translation() + hit.range * direction;
      const float pixel_angle = rays[first + i][3];
      hit.colour =
          shade(face, face.moves ? point - swing : point, direction, hit.range * pixel_angle);
      if (viewpoint.world_from_projector) {
        hit.colour *= 1 + projected_light(projector_from_world * point, pixel_angle);
      }
    }
  }
}

// A pixel covers an ellipse on a slanted face. Samples along its long axis keep the short one
// sharp.
Colour Tracer::shade(const Face& face, const Vector3f& point, const Vector3f& direction,
                     float footprint) const {
  constexpr float kMaxSamples = 4;
  constexpr float kLensBlur = 1.3F;   // px; a filter only one pixel wide still aliases
  constexpr float kPositive = 16384;  // texels: whole tiles, more than a room's length
  const Paint& paint = face.paint;
  const Texture& texture = textures_[static_cast<int>(paint.pattern)];
  Vector2f at = paint.texels_per_metre * (face.tangents * point) + paint.offset;
  at.array() += kPositive;
  const float minor = kLensBlur * footprint * paint.texels_per_metre;
  const float major = minor / std::max(std::abs(face.normal.dot(direction)), 0.02F);
  const float width = std::max({1.0F, minor, major / kMaxSamples});
  const auto samples = static_cast<int>(major / width + 0.6F);
  float tone = 0;
  if (samples < 2) {
    tone = texture.sample(at.x(), at.y(), width);
  } else {
    const Vector2f span = (major - width) * (face.tangents * direction).normalized();
    const Vector2f step = span / static_cast<float>(samples - 1);
    at -= span / 2;
    for (int i = 0; i < samples; ++i, at += step) tone += texture.sample(at.x(), at.y(), width);
    tone /= static_cast<float>(samples);
  }
  return paint.dark + tone / 255 * (paint.light - paint.dark);
}

// The projector sits among the cameras, so its shadows are too thin to be worth a ray.
float Tracer::projected_light(const Vector3f& point, float pixel_angle) const {
  constexpr float kFocalLength = 330;  // texels
  constexpr float kHalfField = 1.2F;   // the tangent of the angle
  constexpr float kPower = 12;         // a dot's light over the room's, near by
  if (point.head<2>().cwiseAbs().maxCoeff() >= kHalfField * point.z()) return 0;
  const Vector2f at = kFocalLength * (point.head<2>().array() / point.z() + kHalfField + 0.1F);
  const float dot = textures_[static_cast<int>(Pattern::kDots)].sample(at.x(), at.y(),
                                                                       kFocalLength * pixel_angle);
  return kPower * dot / 255 / (4 + point.squaredNorm());
}

}  // namespace sigmaslam::sim
