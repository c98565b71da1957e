#include "geometry/rig.h"

#include <algorithm>

namespace sigmaslam {

std::optional<std::pair<int, int>> find_stereo_pair(const Rig& rig) {
  constexpr double kMinAxisCosine = 0.85;  // about 30 degrees
  constexpr double kMinBaseline = 0.01;    // m
  const int count = static_cast<int>(rig.cameras.size());
  for (int a = 0; a < count; ++a) {
    for (int b = a + 1; b < count; ++b) {
      const Pose a_from_b =
          rig.cameras[a].body_from_camera.inverse() * rig.cameras[b].body_from_camera;
      const Vec3& baseline = a_from_b.translation();
      const double across = baseline.head<2>().norm();
      if ((a_from_b.so3() * Vec3::UnitZ()).z() > kMinAxisCosine && across > kMinBaseline &&
          across > std::abs(baseline.z())) {
        return baseline.x() >= 0 ? std::pair(a, b) : std::pair(b, a);
      }
    }
  }
  return std::nullopt;
}

bool is_masked(const cv::Mat1b& mask, const Vec2& pixel) {
  const cv::Point nearest(cvRound(pixel.x()), cvRound(pixel.y()));
  return cv::Rect({}, mask.size()).contains(nearest) && mask(nearest) == 0;
}

bool sees_scale(const Rig& rig) {
  return find_stereo_pair(rig) || std::ranges::any_of(rig.cameras, &RigCamera::has_depth);
}

}  // namespace sigmaslam
