#include "depth/rectification.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "base/error.h"

namespace sigmaslam {
namespace {

// Past 50 degrees from the axis a pinhole spends its pixels on stretching the rim.
constexpr double kWidestTangent = 1.2;
constexpr int kSmallestSide = 8;  // px

/// Pixels to a radian along the view's axis. For some lens models that is not the focal length.
double sharpness(const Camera& camera, const Rotation& camera_from_view) {
  Mat<2, 3> jacobian = Mat<2, 3>::Zero();
  const auto centre = camera.project(camera_from_view * Vec3::UnitZ(), &jacobian);
  if (!centre) throw InputError("the stereo cameras look too far apart to share a view");
  return jacobian.norm() / std::numbers::sqrt2;
}

/// How far the picture reaches from the view's axis, on the plane at depth 1.
double reach(const Camera& camera, const Rotation& camera_from_view, const Vec3& direction) {
  constexpr double kStep = 1e-3;
  double farthest = 0;
  for (int step = 1; step * kStep <= kWidestTangent; ++step) {
    const auto pixel =
        camera.project(camera_from_view * (Vec3::UnitZ() + step * kStep * direction));
    if (pixel && camera.contains(*pixel)) farthest = step * kStep;
  }
  return farthest;
}

}  // namespace

Pinhole fit_pinhole(const Camera& camera, const Rotation& camera_from_view, int max_pixels) {
  const double left = reach(camera, camera_from_view, -Vec3::UnitX());
  const double top = reach(camera, camera_from_view, -Vec3::UnitY());
  const double across = left + reach(camera, camera_from_view, Vec3::UnitX());
  const double down = top + reach(camera, camera_from_view, Vec3::UnitY());
  const double focal =
      std::min(sharpness(camera, camera_from_view), std::sqrt(max_pixels / (across * down)));
  const auto pixels = [&](double extent) {
    return std::max(kSmallestSide, static_cast<int>(extent * focal));
  };
  return {pixels(across), pixels(down), focal, focal, left * focal - 0.5, top * focal - 0.5};
}

Resampler::Resampler(const Camera& camera, const Rotation& camera_from_view, const Pinhole& view)
    : nearest_(view.height, view.width), seen_(view.height, view.width) {
  const double shrink = sharpness(camera, camera_from_view) / std::min(view.fx, view.fy);
  binning_ = std::max(1, static_cast<int>(shrink));
  // A pixel blurs by about 0.4 of its width; add what the larger pixels lack.
  blur_ = 0.4 * std::sqrt(std::max(0.0, std::pow(shrink / binning_, 2) - 1));

  const Mat3 turn = camera_from_view.matrix();
  cv::Mat2f source(view.height, view.width);
  for (int y = 0; y < view.height; ++y) {
    for (int x = 0; x < view.width; ++x) {
      const Vec2 pixel = camera.project(turn * view.back_project({x, y}, 1)).value_or(Vec2(-1, -1));
      const bool seen = camera.contains(pixel, -0.49);
      const Vec2 binned = (pixel.array() + 0.5) / binning_ - 0.5;
      source(y, x) = cv::Vec2d(binned.x(), binned.y());
      nearest_(y, x) = seen ? cv::Vec2d(pixel.x(), pixel.y()) : cv::Vec2d(-1, -1);
      seen_(y, x) = seen ? 255 : 0;
    }
  }
  cv::convertMaps(source, cv::noArray(), whole_, fraction_, CV_16SC2);
}

cv::Mat Resampler::smooth(const cv::Mat& picture) const {
  constexpr double kLeastBlur = 0.3;  // px; a narrower kernel changes nothing
  cv::Mat source = picture;
  if (binning_ > 1) {
    const cv::Size size = picture.size() / binning_;
    cv::resize(picture(cv::Rect({}, size * binning_)), source, size, 0, 0, cv::INTER_AREA);
  }
  if (blur_ > kLeastBlur) {
    cv::Mat blurred;
    cv::GaussianBlur(source, blurred, {}, blur_);
    source = blurred;
  }
  cv::Mat result;
  cv::remap(source, result, whole_, fraction_, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  return result;
}

cv::Mat1f Resampler::nearest(const cv::Mat1f& depth) const {
  cv::Mat1f result;
  cv::remap(depth, result, nearest_, cv::noArray(), cv::INTER_NEAREST, cv::BORDER_CONSTANT);
  return result;
}

cv::Mat3b Resampler::colour(const View& view, const cv::Mat1b& smooth_grey) const {
  if (!view.colour.empty()) return smooth(view.colour);
  cv::Mat3b result;
  cv::cvtColor(smooth_grey.empty() ? smooth(view.grey) : cv::Mat(smooth_grey), result,
               cv::COLOR_GRAY2RGB);
  return result;
}

RectifiedPair RectifiedPair::of(const Rig& rig, int max_pixels) {
  const auto [left_index, right_index] = find_stereo_pair(rig).value();
  const RigCamera& left = rig.cameras[left_index];
  const RigCamera& right = rig.cameras[right_index];
  const Pose left_from_right = left.body_from_camera.inverse() * right.body_from_camera;

  const Vec3 mean_axis = Vec3::UnitZ() + left_from_right.so3() * Vec3::UnitZ();
  Mat3 axes;
  axes.col(0) = left_from_right.translation().normalized();
  axes.col(1) = mean_axis.cross(axes.col(0)).normalized();
  axes.col(2) = axes.col(0).cross(axes.col(1));
  const Rotation left_from_view(axes);

  const Pinhole camera = fit_pinhole(left.model, left_from_view, max_pixels);
  return {left_index,
          right_index,
          camera,
          left.body_from_camera * Pose(left_from_view, Vec3::Zero()),
          left_from_right.translation().norm(),
          Resampler(left.model, left_from_view, camera),
          Resampler(right.model, left_from_right.so3().inverse() * left_from_view, camera)};
}

}  // namespace sigmaslam
