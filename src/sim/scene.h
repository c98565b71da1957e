#pragma once

#include <array>
#include <string>
#include <vector>

#include "data/mesh.h"
#include "geometry/pose.h"
#include "sim/sim_options.h"
#include "sim/texture.h"

namespace sigmaslam {

/// A piece of furniture, as its upright bounding box in the world frame.
struct TrueObject {
  std::string class_name;  // one of COCO's
  Vec3 position = Vec3::Zero();
  Vec3 size = Vec3::Zero();  // full extents along its own axes, m
  double yaw = 0;            // rad
};

namespace sim {

using Colour = Eigen::Array3f;  // RGB from 0 to 1

/// A texture that blends from one colour to another.
struct Paint {
  Pattern pattern = Pattern::kPlaster;
  float texels_per_metre = 1;
  Eigen::Vector2f offset = Eigen::Vector2f::Zero();  // texels
  Colour dark = Colour::Zero();
  Colour light = Colour::Zero();
};

/// A flat quadrilateral, counter-clockwise seen from free space.
struct Face {
  std::array<Eigen::Vector3f, 4> corners;
  Eigen::Vector3f normal;
  Eigen::Matrix<float, 2, 3> tangents;  // the texture's axes, of unit length
  Paint paint;                          // with the room's light on it
  int object = -1;                      // in Scene::objects
  bool moves = false;
};

struct Scene {
  std::vector<Face> faces;
  std::vector<TrueObject> objects;
  double room_pitch = 0;  // from one room's middle to the next along x, m

  /// A face with corners `origin`, `origin + u`, `origin + u + v` and `origin + v`.
  void add_rectangle(const Vec3& origin, const Vec3& u, const Vec3& v, const Paint& paint);

  /// An upright prism on `world_from_base` that tapers from one cross-section to another, each
  /// given by its full extents. Four sides make a box. `sides` must be even.
  void add_prism(const Pose& world_from_base, const Vec2& bottom, const Vec2& top, double height,
                 int sides, const Paint& paint);

  /// Makes one object of the faces from `first_face` on. `world_from_object` must be upright.
  void mark_object(const std::string& class_name, std::size_t first_face,
                   const Pose& world_from_object);

  /// Adds a copy of everything in `original`, which looks exactly the same.
  void add_copy(const Scene& original, const Vec3& shift);

  /// Every face that stands still, hidden ones too.
  [[nodiscard]] Mesh surface() const;
};

/// The path circles each room's middle at this radius, m. Nothing stands on that ring.
constexpr double kPathRadius = 2;

/// The moving object swings this far to either side along x, m.
constexpr float kSwing = 0.6F;

/// Furnished rooms. The first has the origin in the middle of its floor, and z is up.
Scene build_rooms(const SimOptions& options);

}  // namespace sim
}  // namespace sigmaslam
