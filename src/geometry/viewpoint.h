#pragma once

#include "geometry/camera.h"
#include "geometry/pose.h"

namespace sigmaslam {

/// A camera at a pose, in the form that is quickest to project with.
struct Viewpoint {
  Viewpoint(const Camera& model, const Pose& world_from_camera)
      : camera(&model),
        camera_from_world(world_from_camera.rotationMatrix().transpose()),
        centre(world_from_camera.translation()) {}

  /// `direction` and the Jacobian's input are in the world frame.
  [[nodiscard]] std::optional<Vec2> project(const Vec3& direction, Mat<2, 3>& jacobian) const {
    Mat<2, 3> in_camera;
    auto pixel = camera->project(camera_from_world * direction, &in_camera);
    if (pixel) jacobian.noalias() = in_camera * camera_from_world;
    return pixel;
  }

  const Camera* camera;
  Mat3 camera_from_world;
  Vec3 centre;
};

}  // namespace sigmaslam
