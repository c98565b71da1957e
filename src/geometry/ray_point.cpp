#include "geometry/ray_point.h"

namespace sigmaslam {

Mat3 axes_along(const Vec3& direction) {
  const Vec3 across = direction.unitOrthogonal();
  Mat3 axes;
  axes << across, direction.cross(across), direction;
  return axes;
}

RayPoint perturb(const RayPoint& point, const Vec3& delta, const Vec6& carried) {
  const Vec3 old_ray = point.axes.col(2);
  const Vec3 ray = old_ray + point.axes.leftCols<2>() * delta.head<2>() -
                   carried.tail<3>().cross(old_ray) - point.inverse_distance * carried.head<3>();
  const double length = ray.norm();
  Mat3 axes;
  axes.col(2) = ray / length;
  axes.col(0) = point.axes.col(1).cross(ray).normalized();
  axes.col(1) = axes.col(2).cross(axes.col(0));
  const Pose motion = Pose::exp(carried);
  return {point.origin + motion.translation(), motion.rotationMatrix() * axes,
          (point.inverse_distance + delta.z()) / length};
}

}  // namespace sigmaslam
