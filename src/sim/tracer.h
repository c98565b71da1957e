#pragma once

#include <memory>
#include <optional>
#include <span>

#include "sim/scene.h"

struct RTCDeviceTy;
struct RTCSceneTy;

namespace sigmaslam::sim {

/// A unit direction in the camera's frame and, last, the angle that its pixel spans. All zero
/// where the lens shows nothing.
using Ray = Eigen::Vector4f;

struct Hit {
  int face = -1;    // in Scene::faces; -1 for none
  float range = 0;  // m
  Colour colour = Colour::Zero();
};

/// The state of the world for one picture.
struct Viewpoint {
  Pose world_from_camera;
  std::optional<Pose> world_from_projector;
  float swing = 0;  // the moving object's place, from -1 to 1
};

/// Casts rays into a scene with Embree, and shades what they hit. Safe on many threads at once.
class Tracer {
 public:
  static constexpr int kPacket = 16;

  /// `scene` must outlive it.
  Tracer(const Scene& scene, int seed);

  /// Fastest if each kPacket rays in a row lie close together.
  void trace(const Viewpoint& viewpoint, std::span<const Ray> rays, std::span<Hit> hits) const;

 private:
  [[nodiscard]] Colour shade(const Face& face, const Eigen::Vector3f& point,
                             const Eigen::Vector3f& direction, float footprint) const;
  [[nodiscard]] float projected_light(const Eigen::Vector3f& point, float pixel_angle) const;

  const Scene& scene_;
  std::vector<Texture> textures_;             // for each Pattern
  std::array<std::vector<int>, 2> faces_of_;  // Embree's geometries: the still and the moving
  std::shared_ptr<RTCDeviceTy> device_;       // Embree crashes if this goes before its scene
  std::shared_ptr<RTCSceneTy> hierarchy_;
};

}  // namespace sigmaslam::sim
