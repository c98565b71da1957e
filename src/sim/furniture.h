#pragma once

#include "base/random.h"
#include "sim/scene.h"

namespace sigmaslam::sim {

/// Adds furniture to a scene. Each piece stands on the origin of the pose that it is given, with
/// its front towards that pose's -y.
class Furnisher {
 public:
  Furnisher(Scene& scene, Random& random) : scene_(scene), random_(random) {}

  /// `contrast` is the colour's greatest relative change. No two paints show the same patch.
  Paint paint(Pattern pattern, const Colour& colour, float contrast, float texels_per_metre = 220);
  Colour any_colour();
  Paint wood();

  void dining_table(const Pose& at);  // 1.6 by 0.9 m, with a laptop and a vase
  void chair(const Pose& at, const Paint& frame, const Paint& seat);
  void couch(const Pose& at);
  void television(const Pose& at);  // on a sideboard
  void plant(const Pose& at);
  void refrigerator(const Pose& at);
  void bookcase(const Pose& at);
  void floor_lamp(const Pose& at);
  void picture(const Pose& at);  // hangs on the plane y = 0

  /// A box whose underside has its middle at `base`.
  void box(const Pose& at, const Vec3& base, const Vec3& size, const Paint& paint);

 private:
  void legs(const Pose& at, const Vec2& spacing, const Vec3& size, const Paint& paint);
  void round(const Pose& at, double z, const Vec2& diameters, double height, const Paint& paint);
  Paint artwork();

  Scene& scene_;
  Random& random_;
};

}  // namespace sigmaslam::sim
