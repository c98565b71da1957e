#include "depth/depth_estimator.h"

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "base/error.h"
#include "base/random.h"
#include "depth/disparity_estimator.h"
#include "depth/hole_filling.h"
#include "depth/rectification.h"
#include "depth/stereo_matcher.h"
#include "plane_scene.h"

namespace sigmaslam {
namespace {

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

TEST(DisparityEstimator, FillsWhatIsHiddenOrBlankAndDoubtsIt) {
  Random random(1);
  const auto scene = [&](int view) {
    return draw(320, 160, [&](int x, int y) {
      const int on_box = x + 24 * view;
      const int on_wall = x + 6 * view;
      if (on_box >= 100 && on_box < 150) return texture(on_box + 500, y) + 60;
      const bool is_overexposed = cv::Rect(200, 30, 90, 100).contains(cv::Point(on_wall, y));
      return is_overexposed ? 255 : texture(on_wall, y) + random.normal();
    });
  };
  DisparityEstimator estimator(32, {});
  const Disparity found = estimator.estimate(scene(0), scene(1));
  const double on_texture = cv::mean(found.sigma(cv::Rect(30, 20, 30, 120)))[0];
  EXPECT_LT(on_texture, 0.3);
  for (const cv::Rect guessed : {cv::Rect(85, 10, 12, 140), cv::Rect(220, 50, 50, 60)}) {
    EXPECT_LT(cv::countNonZero(estimator.matched()(guessed)), 0.1 * guessed.area());
    EXPECT_GT(cv::countNonZero(cv::abs(found.value(guessed) - 6) < 1), 0.8 * guessed.area());
    EXPECT_GT(cv::mean(found.sigma(guessed))[0], 3 * on_texture);
  }
  EXPECT_NEAR(cv::countNonZero(cv::abs(found.value - 24) < 1) / 160.0, 50, 2);
}

TEST(DepthEstimator, GivesAQuadraticSigmaOrDoesWithoutTheNetwork) {
  const Rig rig = stereo_rig(Camera(kIntrinsics), {0.12, 0, 0});
  const Frame frame = photograph(rig);
  const DepthImage quadratic = DepthEstimator(rig, {.sigma = "quadratic"}).estimate(frame);
  for (const int x : {60, 250}) {
    const double disparity = quadratic.camera.fx * 0.12 / quadratic.depth(100, x);
    EXPECT_NEAR(quadratic.sigma(100, x) / quadratic.depth(100, x), kConstantSigma / disparity,
                1e-5);
  }
  const DepthImage plain = DepthEstimator(rig, {.network = false}).estimate(frame);
  expect_plane(plain, 0.8, 0.015);
  EXPECT_LT(cv::countNonZero(plain.depth), cv::countNonZero(quadratic.depth));
}

TEST(DepthEstimator, LeavesASurfaceUnknownThatIsTooNearForItsSearch) {
  const Rig rig = stereo_rig(Camera(kIntrinsics), {0.6, 0, 0});
  const DepthImage image = DepthEstimator(rig, {.nearest = 2.5}).estimate(photograph(rig));
  EXPECT_LT(cv::countNonZero(image.depth), 0.25 * image.depth.total());
}

TEST(DepthEstimator, RecoversAPlaneThroughEveryLens) {
  for (const Camera& model : every_lens()) {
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
