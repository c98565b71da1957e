#include "depth/depth_estimator.h"

#include <gtest/gtest.h>

#include <functional>
#include <opencv2/imgproc.hpp>

#include "base/error.h"
#include "base/random.h"
#include "depth/hole_filling.h"
#include "depth/rectification.h"
#include "depth/stereo_matcher.h"

namespace sigmaslam {
namespace {

/// Smooth, and never repeats.
double texture(double x, double y) {
  double grey = 120;
  for (int wave = 1; wave <= 14; ++wave) {
    const double angle = 2.4 * wave;
    grey += 9 * std::sin(0.09 * wave * (x * std::cos(angle) + y * std::sin(angle)) + wave * wave);
  }
  return grey;
}

cv::Mat1b draw(int width, int height, const std::function<double(int, int)>& grey) {
  cv::Mat1b picture(height, width);
  for (int i = 0; i < width * height; ++i) {
    picture(i) = cv::saturate_cast<std::uint8_t>(grey(i % width, i / width));
  }
  return picture;
}

TEST(StereoMatcher, FindsFractionsWithoutLockingDespiteExposure) {
  for (const double shift : {7.0, 7.2, 7.4, 7.6, 7.8}) {
    const Disparity found = StereoMatcher(32).match(
        draw(120, 60, texture),
        draw(120, 60, [&](int x, int y) { return 0.6 * texture(x + shift, y) + 5; }));
    const cv::Mat1f inner = found.value(cv::Rect(20, 5, 90, 50));
    EXPECT_NEAR(cv::mean(inner)[0], shift, 0.03);
    EXPECT_LT(cv::norm(inner - shift, cv::NORM_INF), 0.25);
  }
}

TEST(StereoMatcher, LeavesHiddenPixelsUnknownAndFillsThemFromBehind) {
  const auto scene = [](int view) {
    return draw(200, 80, [view](int x, int y) {
      const int on_box = x + 24 * view;
      return on_box >= 100 && on_box < 150 ? texture(on_box + 500, y) : texture(x + 4 * view, y);
    });
  };
  Disparity found = StereoMatcher(32).match(scene(0), scene(1));
  const cv::Rect hidden(83, 0, 14, 80);
  EXPECT_GT(cv::countNonZero(found.value(hidden) == kUnknownDisparity), 0.9 * hidden.area());
  EXPECT_EQ(
      cv::countNonZero((found.value == kUnknownDisparity) != (found.sigma == kUnknownDisparity)),
      0);
  const cv::Mat on_box = cv::abs(found.value - 24) < 1;
  EXPECT_NEAR(cv::countNonZero(on_box) / 80.0, 50, 2);  // no skirt

  fill_holes(found);
  EXPECT_GT(cv::countNonZero(cv::abs(found.value(hidden) - 4) < 1), 0.85 * hidden.area());
  EXPECT_GT(cv::mean(found.sigma(hidden))[0], 5 * found.sigma(40, 50));
}

TEST(StereoMatcher, DistrustsBlankAndOverexposedAreas) {
  Random random(1);
  for (const double blank : {100.0, 300.0}) {
    const auto scene = [&](int shift) {
      return draw(200, 120, [&](int x, int y) {
        const bool inside = cv::Rect(90, 20, 80, 80).contains(cv::Point(x + shift, y));
        return (inside ? blank : texture(x + shift, y)) + random.normal(1.5);
      });
    };
    const cv::Mat1f sigma = StereoMatcher(32).match(scene(0), scene(9)).sigma;
    const cv::Mat1f middle = sigma(cv::Rect(105, 35, 50, 50));
    EXPECT_GT(cv::countNonZero(middle > 3 * sigma(60, 50)), 0.95 * middle.total()) << blank;
  }
}

// The scene is the textured plane normal() . p = kDistance, in the body's frame.
Vec3 normal() { return Vec3(0.15, -0.1, 1).normalized(); }
constexpr double kDistance = 1.5;

View photograph(const RigCamera& camera) {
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

Frame photograph(const Rig& rig) {
  Frame frame{.stamp = 42};
  for (const RigCamera& camera : rig.cameras) frame.views.push_back(photograph(camera));
  return frame;
}

void expect_plane(const DepthImage& image, double least_coverage, double most_error) {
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

Rig stereo_rig(const Camera& model, const Vec3& baseline) {
  return {.cameras = {{"a", model, Pose(Rotation::rotY(0.03), Vec3(0.2, 0, 0.1))},
                      {"b", model,
                       Pose(Rotation::exp({0.02, -0.03, 0.02}), Vec3(0.2, 0, 0.1) + baseline)}}};
}

TEST(DepthEstimator, RecoversAPlaneThroughEveryLens) {
  for (const Camera& model :
       {Camera(kIntrinsics), Camera(kIntrinsics, Lens::kRadialTangential, std::array{-0.28, 0.07}),
        Camera({320, 320, 110, 110, 160, 160}, Lens::kEquidistant, std::array{0.01}),
        Camera(kIntrinsics, Lens::kDoubleSphere, std::array{-0.2, 0.58}),
        Camera(kIntrinsics, Lens::kExtendedUnified, std::array{0.6, 1.1}),
        Camera({320, 240, 380, 380, 160, 120}, Lens::kOmnidirectional, std::array{1.2, -0.1})}) {
    SCOPED_TRACE(lens_name(model.lens()));
    const Rig rig = stereo_rig(model, {0.12, 0.004, -0.003});
    expect_plane(DepthEstimator(rig, {}).estimate(photograph(rig)), 0.8, 0.015);
  }
}

TEST(DepthEstimator, TakesPairsInAnyOrderAndDirection) {
  for (const Vec3& baseline :
       {Vec3(-0.12, 0, 0), Vec3(0, 0.12, 0), Vec3(0.001, -0.12, 0), Vec3(0.1, 0.07, 0)}) {
    const Rig rig = stereo_rig(Camera(kIntrinsics), baseline);
    expect_plane(DepthEstimator(rig, {}).estimate(photograph(rig)), 0.6, 0.015);
  }
}

TEST(DepthEstimator, ShrinksLargePicturesAndRepeatsItself) {
  const Rig rig = stereo_rig(Camera(kIntrinsics.resized(643, 481)), {0.12, 0, 0});
  DepthEstimator estimator(rig, {.max_pixels = 45'000});
  const Frame frame = photograph(rig);
  const DepthImage first = estimator.estimate(frame);
  EXPECT_NEAR(first.depth.total(), 44'500, 500);
  expect_plane(first, 0.8, 0.015);

  const View black{cv::Mat1b::zeros(481, 643)};
  EXPECT_EQ(cv::countNonZero(estimator.estimate({.views = {black, black}}).depth), 0);
  const DepthImage again = estimator.estimate(frame);
  EXPECT_EQ(cv::norm(first.depth, again.depth) + cv::norm(first.sigma, again.sigma), 0);
}

TEST(Resampler, DoesNotAliasFineStripes) {
  const cv::Mat1b stripes = draw(320, 240, [](int x, int) { return x % 2 * 200; });
  for (const int width : {190, 130, 70}) {
    const Resampler resampler(Camera(kIntrinsics), {}, kIntrinsics.resized(width, width * 3 / 4));
    const cv::Mat inner = resampler.smooth(stripes).colRange(3, width - 3);
    EXPECT_LT(cv::norm(cv::Mat1f(inner) - 100, cv::NORM_INF), 45) << width;
  }
}

TEST(DepthEstimator, NeedsAPairOrASensor) {
  const Rig rig{.cameras = {{"alone", Camera(kIntrinsics)}}};
  EXPECT_FALSE(DepthEstimator::supports(rig));
  EXPECT_THROW(DepthEstimator(rig, {}), InputError);
}

TEST(SensorDepth, UndistortsAndShrinks) {
  for (const double k1 : {0.0, -0.2, 0.15}) {
    const Camera model(kIntrinsics, Lens::kRadialTangential, std::array{k1, 0.05});
    const Rig rig{.cameras = {{"rgbd", model, Pose(Rotation::rotX(0.1), Vec3(0, 0.1, 0)), true}}};
    expect_plane(DepthEstimator(rig, {.max_pixels = 40'000}).estimate(photograph(rig)), 0.9, 0.001);
  }
}

TEST(SensorDepth, DropsFlyingPixelsAndDoubtsEdgesSlopesAndDistance) {
  View view{cv::Mat1b::zeros(240, 320), cv::Mat3b(240, 320, {1, 2, 3}), cv::Mat1f(240, 320, 1.0F)};
  view.depth.col(100) = 2;
  view.depth.colRange(101, 200) = 3;
  for (int x = 250; x < 270; ++x) view.depth.col(x) = 1 + 0.02 * (x - 260);
  view.depth(9, 9) = std::nanf("");
  const Rig rig{.cameras = {{"rgbd", Camera(kIntrinsics), {}, true}}};
  const DepthImage image = DepthEstimator(rig, {}).estimate({.views = {view}});
  EXPECT_EQ(image.depth(50, 100), 0);
  EXPECT_EQ(image.depth(9, 9), 0);
  EXPECT_EQ(image.depth(50, 99), 1);
  EXPECT_EQ(image.depth(50, 101), 3);
  EXPECT_EQ(image.colour(50, 50), cv::Vec3b(1, 2, 3));
  const float near = image.sigma(50, 50);
  EXPECT_NEAR(near, 0.0035, 1e-4);
  EXPECT_GT(image.sigma(50, 150), 5 * near);
  EXPECT_GT(image.sigma(50, 99), 2 * near);
  EXPECT_GT(image.sigma(50, 260), 4 * near);
}

}  // namespace
}  // namespace sigmaslam
