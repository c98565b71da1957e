#include "io/depth_registration.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace sigmaslam {
namespace {

void cover(cv::Mat1f& image, const Vec2& centre, const Vec2& half_size, float depth) {
  const Vec2 first = (centre - half_size).array().ceil().max(0);
  const Vec2 last =
      (centre + half_size).array().floor().min(Eigen::Array2d(image.cols - 1, image.rows - 1));
  if (!(first.array() <= last.array()).all()) return;
  for (int y = static_cast<int>(first.y()); y <= static_cast<int>(last.y()); ++y) {
    for (int x = static_cast<int>(first.x()); x <= static_cast<int>(last.x()); ++x) {
      float& old = image(y, x);
      if (old == 0 || depth < old) old = depth;
    }
  }
}

}  // namespace

DepthRegistration::DepthRegistration(const Camera& sensor, const Camera& camera,
                                     const Pose& camera_from_sensor)
    : sensor_size_(sensor.width(), sensor.height()),
      camera_(camera),
      sensor_position_(camera_from_sensor.translation()) {
  constexpr double kOverlap = 1.15;  // closes the cracks that slopes and distortion open
  half_footprint_ = kOverlap / 2 *
                    Vec2(camera.intrinsics().fx / sensor.intrinsics().fx,
                         camera.intrinsics().fy / sensor.intrinsics().fy);
  for (int y = 0; y < sensor.height(); ++y) {
    for (int x = 0; x < sensor.width(); ++x) {
      const auto ray = sensor.unproject(Vec2(x, y));
      const Vec3 turned =
          ray && ray->z() > 0 ? camera_from_sensor.so3() * (*ray / ray->z()) : Vec3::Zero();
      rays_.emplace_back(turned.cast<float>());
    }
  }
}

cv::Mat1f DepthRegistration::operator()(const cv::Mat1f& depth) const {
  constexpr double kLargestHalfFootprint = 16;  // px
  if (depth.size() != sensor_size_) {
    throw InputError(fmt::format("the depth image is {}x{}, but its CameraInfo is for {}x{}",
                                 depth.cols, depth.rows, sensor_size_.width, sensor_size_.height));
  }
  cv::Mat1f registered(camera_.height(), camera_.width(), 0.0F);
  const bool ideal = camera_.is_ideal();
  const Eigen::Vector3f* ray = rays_.data();
  for (int y = 0; y < depth.rows; ++y) {
    for (int x = 0; x < depth.cols; ++x, ++ray) {
      const double measured = depth(y, x);
      if (measured <= 0 || ray->z() <= 0) continue;
      const Vec3 point = ray->cast<double>() * measured + sensor_position_;
      if (point.z() <= 0) continue;
      const auto pixel = ideal ? camera_.intrinsics().project(point) : camera_.project(point);
      if (!pixel) continue;
      const Vec2 half_size =
          (half_footprint_ * (measured / point.z())).cwiseMin(kLargestHalfFootprint);
      cover(registered, *pixel, half_size, static_cast<float>(point.z()));
    }
  }
  return registered;
}

}  // namespace sigmaslam
