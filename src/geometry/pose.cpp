#include "geometry/pose.h"

namespace sigmaslam {

Pose perturb(const Pose& pose, const Vec6& delta) {
  return {Rotation::exp(delta.tail<3>()) * pose.so3(), pose.translation() + delta.head<3>()};
}

Vec6 difference(const Pose& to, const Pose& from) {
  Vec6 delta;
  delta << to.translation() - from.translation(), (to.so3() * from.so3().inverse()).log();
  return delta;
}

Pose interpolate(const Pose& from, const Pose& to, double fraction) {
  return perturb(from, fraction * difference(to, from));
}

Mat6 rigid_transport(const Vec3& lever) {
  Mat6 transport = Mat6::Identity();
  transport.topRightCorner<3, 3>() = -skew(lever);
  return transport;
}

Mat3 right_jacobian(const Vec3& phi) { return Rotation::leftJacobian(-phi); }

Mat3 right_jacobian_inverse(const Vec3& phi) { return Rotation::leftJacobianInverse(-phi); }

}  // namespace sigmaslam
