#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <opencv2/core.hpp>

#include "data/depth_image.h"
#include "data/frame.h"
#include "geometry/rig.h"

namespace sigmaslam {

/// Smooth, and never repeats.
inline double texture(double x, double y) {
  double grey = 120;
  for (int wave = 1; wave <= 14; ++wave) {
    const double angle = 2.4 * wave;
    grey += 9 * std::sin(0.09 * wave * (x * std::cos(angle) + y * std::sin(angle)) + wave * wave);
  }
  return grey;
}

inline cv::Mat1b draw(int width, int height, const std::function<double(int, int)>& grey) {
  cv::Mat1b picture(height, width);
  for (int i = 0; i < width * height; ++i) {
    picture(i) = cv::saturate_cast<std::uint8_t>(grey(i % width, i / width));
  }
  return picture;
}

// The scene is the textured plane normal() . p = kDistance, in the world. The body's
// frame is the world's, unless a pose is given.
inline Vec3 normal() { return Vec3(0.15, -0.1, 1).normalized(); }
constexpr double kDistance = 1.5;

inline View photograph(const RigCamera& camera) {
  View view;
  view.depth = cv::Mat1f(camera.model.height(), camera.model.width(), 0.0F);
  view.grey = draw(view.depth.cols, view.depth.rows, [&](int x, int y) {
    const Vec3 ray = camera.model.unproject({x, y}).value_or(-Vec3::UnitZ());
    const Vec3 direction = camera.body_from_camera.so3() * ray;
    if (normal().dot(direction) < 0.05) return 0.0;
    const Vec3& origin = camera.body_from_camera.translation();
    const double range = (kDistance - normal().dot(origin)) / normal().dot(direction);
    view.depth(y, x) = range * ray.z();
    const Vec3 point = 70 * (origin + range * direction);
    return texture(point.x(), point.y());
  });
  return view;
}

inline Frame photograph(Rig rig, const Pose& world_from_body = {}) {
  Frame frame{.stamp = 42};
  for (RigCamera& camera : rig.cameras) {
    camera.body_from_camera = world_from_body * camera.body_from_camera;
    frame.views.push_back(photograph(camera));
  }
  return frame;
}

inline void expect_plane(const DepthImage& image, double least_coverage, double most_error) {
  double known = 0;
  double error = 0;
  double within = 0;
  for (int y = 0; y < image.camera.height; ++y) {
    for (int x = 0; x < image.camera.width; ++x) {
      if (image.depth(y, x) == 0) continue;
      const Vec3 point =
          image.body_from_camera * image.camera.back_project({x, y}, image.depth(y, x));
      const double off = std::abs(normal().dot(point) - kDistance);
      ++known;
      error += off;
      within += off < 2 * image.sigma(y, x) ? 1 : 0;
    }
  }
  EXPECT_GT(known / image.depth.total(), least_coverage);
  EXPECT_LT(error / known, most_error);
  EXPECT_GT(within / known, 0.95);
  EXPECT_EQ(image.stamp, 42);
  EXPECT_EQ(image.colour.size(), image.depth.size());
}

constexpr Pinhole kIntrinsics{320, 240, 190, 192, 163, 117};

inline Rig stereo_rig(const Camera& model, const Vec3& baseline) {
  return {.cameras = {{"a", model, Pose(Rotation::rotY(0.03), Vec3(0.2, 0, 0.1))},
                      {"b", model,
                       Pose(Rotation::exp({0.02, -0.03, 0.02}), Vec3(0.2, 0, 0.1) + baseline)}}};
}

inline std::vector<Camera> every_lens() {
  return {Camera(kIntrinsics),
          Camera(kIntrinsics, Lens::kRadialTangential, std::array{-0.28, 0.07}),
          Camera({320, 320, 110, 110, 160, 160}, Lens::kEquidistant, std::array{0.01}),
          Camera(kIntrinsics, Lens::kDoubleSphere, std::array{-0.2, 0.58}),
          Camera(kIntrinsics, Lens::kExtendedUnified, std::array{0.6, 1.1}),
          Camera({320, 240, 380, 380, 160, 120}, Lens::kOmnidirectional, std::array{1.2, -0.1})};
}

}  // namespace sigmaslam
