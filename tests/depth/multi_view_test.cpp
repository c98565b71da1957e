#include <gtest/gtest.h>

#include "base/random.h"
#include "depth/depth_estimator.h"
#include "depth/depth_fusion.h"
#include "depth/multi_view_depth.h"
#include "depth/view_history.h"
#include "every_target.h"
#include "plane_scene.h"

namespace sigmaslam {
namespace {

using plane_sweep::kPlanes;

/// The capped difference in detail, or nothing where the source does not see the point.
std::optional<int> plain_difference(const SweepPicture& picture, const SweepSource& source,
                                    cv::Point pixel, int own, float inverse_depth) {
  const cv::Vec3f point =
      source.homography * cv::Vec3f(pixel.x, pixel.y, 1) + inverse_depth * source.epipole;
  const cv::Point2d at(std::floor(point[0] * (256 / point[2])) / 256,
                       std::floor(point[1] * (256 / point[2])) / 256);
  const cv::Mat1b& detail = picture.detail;
  if (point[2] <= 0 || !cv::Rect2d(1, 1, detail.cols - 2, detail.rows - 2).contains(at)) return {};
  double grey = 0;
  for (const int y : {cvFloor(at.y), cvFloor(at.y) + 1}) {
    for (const int x : {cvFloor(at.x), cvFloor(at.x) + 1}) {
      grey += detail(y, x) * (1 - std::abs(at.x - x)) * (1 - std::abs(at.y - y));
    }
  }
  return std::min(std::abs(cvFloor(grey + 0.5) - own), plane_sweep::kMostDifference);
}

TEST(PlaneSweep, EqualsThePlainSweepOnEveryTarget) {
  Random random(1);
  const auto noise = [&] {
    const cv::Mat1b grey = draw(37, 21, [&](int, int) { return random.uniform(0, 255); });
    return SweepPicture::of(grey, cv::Mat1b(grey.size(), 255));
  };
  const cv::Mat1b detail = noise().detail;
  const std::array pictures{noise(), noise()};
  // The second source has moved forward, so that the nearest planes lie behind it.
  const std::array sources{
      SweepSource{pictures[0].quads, {1, 0.1, 2, -0.1, 1, 0.3, 0.001, 0, 1}, {-9, 3, 0}},
      SweepSource{pictures[1].quads, cv::Matx33f::eye(), {-11, -6, -0.7}}};
  std::array<float, kPlanes> inverse_depths{};
  for (int i = 0; i < kPlanes; ++i) inverse_depths[i] = 0.03F * i;

  cv::Mat1b expected(detail.rows, detail.cols * kPlanes);
  for (int at = 0; at < static_cast<int>(detail.total()); ++at) {
    cv::Mat1d sums(1, kPlanes, 0.0);
    cv::Mat1d views(1, kPlanes, 0.0);
    for (int i = 0; i < 2 * kPlanes; ++i) {
      const auto difference =
          plain_difference(pictures[i % 2], sources[i % 2], {at % detail.cols, at / detail.cols},
                           detail(at), inverse_depths[i / 2]);
      sums(i / 2) += difference.value_or(0);
      views(i / 2) += difference ? 1 : 0;
    }
    const double unseen =
        plane_sweep::kUnseenShare * cv::sum(sums)[0] / std::max(cv::sum(views)[0], 1.0);
    for (int i = 0; i < kPlanes; ++i) {
      expected(at * kPlanes + i) =
          cvFloor(plane_sweep::kCostScale * (sums(i) + unseen / 2) / (views(i) + 0.5));
    }
  }
  on_every_target([&] {
    cv::Mat1b costs;
    sweep_planes(detail, sources, inverse_depths, costs);
    EXPECT_LE(cv::norm(costs, expected, cv::NORM_INF), 1);  // single against double precision
    EXPECT_LT(cv::countNonZero(costs != expected), 0.01 * costs.total());
  });
}

/// The body comes to the origin from the side, turning a little.
Pose pose_before(int steps) {
  return {Rotation::rotZ(0.02 * steps), steps * Vec3(0.06, 0.02, -0.01)};
}

Estimate estimate_at(const Pose& world_from_body) { return {.world_from_body = world_from_body}; }

void approach(MultiViewDepth& sweep, const Rig& rig) {
  for (int steps = 3; steps > 0; --steps) {
    sweep.estimate(photograph(rig, pose_before(steps)), estimate_at(pose_before(steps)));
  }
}

Rig one_camera(const Camera& model) {
  return {.cameras = {stereo_rig(model, Vec3::Zero()).cameras[0]}};
}

TEST(MultiViewDepth, RecoversAPlaneThroughEveryLens) {
  for (const Camera& model : every_lens()) {
    SCOPED_TRACE(lens_name(model.lens()));
    const Rig rig = one_camera(model);
    MultiViewDepth sweep(rig, {.network = model.lens() != Lens::kExtendedUnified});
    approach(sweep, rig);
    expect_plane(sweep.estimate(photograph(rig), {}), 0.8, 0.02);
  }
}

TEST(MultiViewDepth, GivesNothingWithoutABaseline) {
  const Rig rig = one_camera(Camera(kIntrinsics));
  MultiViewDepth sweep(rig, {});
  for (const double turn : {0.0, 0.0, 0.2}) {
    const Pose pose = Pose::rotY(turn);
    EXPECT_TRUE(sweep.estimate(photograph(rig, pose), estimate_at(pose)).depth.empty());
  }
  approach(sweep, rig);
  sweep.forget();
  EXPECT_TRUE(sweep.estimate(photograph(rig), {}).depth.empty());
}

TEST(MultiViewDepth, FollowsALoopClosureAndLeavesOutTheMask) {
  Rig rig = one_camera(Camera(kIntrinsics));
  rig.cameras[0].mask = cv::Mat1b(kIntrinsics.height, kIntrinsics.width, 255);
  rig.cameras[0].mask.rowRange(180, 240) = 0;
  MultiViewDepth sweep(rig, {});
  approach(sweep, rig);
  const Pose jump(Rotation::rotY(1), Vec3(3, 0, 1));
  sweep.move_anchors({{0, jump}});
  const DepthImage image = sweep.estimate(photograph(rig), estimate_at(jump));
  expect_plane(image, 0.65, 0.02);
  EXPECT_EQ(cv::countNonZero(image.depth.rowRange(image.depth.rows * 3 / 4, image.depth.rows)), 0);
}

TEST(MultiViewDepth, TakesTheLandmarksAsAPrior) {
  const Rig rig = one_camera(Camera(kIntrinsics));
  const auto mean_depth = [&](double landmark_distance) {
    // The odometry's frame is not the world's.
    KeyframeRecord keyframe{.odom_from_body = Pose::trans(5, 0, 0)};
    for (int i = 0; i < 100; ++i) {
      const int row = i / 10;
      const Vec3 ray = Vec3(0.1 * (i % 10 - 4.5), 0.1 * (row - 4.5), 1).normalized();
      const RayPoint point{{5, 0, 0}, axes_along(ray), normal().dot(ray) / landmark_distance};
      keyframe.points.push_back({.landmark = {.point = point}});
    }
    MultiViewDepth sweep(rig, {});
    approach(sweep, rig);
    sweep.set_landmarks(keyframe, {});
    Frame frame = photograph(rig);
    frame.views[0].grey(cv::Rect(80, 50, 160, 140)) = 120;  // the pictures say nothing here
    const cv::Mat1f middle = sweep.estimate(frame, {}).depth(cv::Rect(110, 80, 60, 50));
    return cv::mean(middle, middle > 0)[0];
  };
  EXPECT_GT(mean_depth(1.1 * kDistance), mean_depth(0.9 * kDistance) + 0.03);
}

TEST(ViewHistory, ChoosesByBaselineOverlapAndAge) {
  const auto chosen = [](double step, const Pose& now, Stamp stamp) {
    ViewHistory history(kIntrinsics);
    for (int i = 20; i > 0; --i) history.add({{}, Pose::transX(step * i)}, {}, 2);
    std::vector<int> centimetres;
    for (const PosedPicture& view : history.choose(now, stamp, 2)) {
      centimetres.push_back(cvRound(100 * view.world_from_camera.translation().x()));
    }
    return centimetres;
  };
  EXPECT_EQ(chosen(0.03, {}, 0), (std::vector{6, 12, 18, 24, 30, 36, 42}));
  EXPECT_EQ(chosen(0.25, {}, 0), (std::vector{25, 50}));
  EXPECT_EQ(chosen(1, {}, 0), std::vector{100});
  EXPECT_TRUE(chosen(0.03, Pose::rotY(1.5), 0).empty());
  EXPECT_TRUE(chosen(0.03, {}, 11 * kSecond).empty());
}

/// The fused depth and sigma of one pixel.
std::pair<float, float> fused(float stereo, float stereo_sigma, float other, float other_sigma) {
  const DepthImage image =
      fuse_depth({.depth = cv::Mat1f(4, 4, stereo), .sigma = cv::Mat1f(4, 4, stereo_sigma)},
                 {.depth = cv::Mat1f(2, 2, other), .sigma = cv::Mat1f(2, 2, other_sigma)});
  return {image.depth(1, 2), image.sigma(1, 2)};
}

TEST(Fusion, WeighsByInverseVarianceWhereBothAgree) {
  const auto [depth, sigma] = fused(2, 0.03, 2.01, 0.04);
  EXPECT_NEAR(depth, 2.0036, 1e-4);
  EXPECT_NEAR(sigma, 0.024, 2e-4);
  EXPECT_EQ(fused(2, 0.25, 0, 0), std::pair(2.0F, 0.25F));
  EXPECT_EQ(fused(0, 0, 4, 0.5), std::pair(4.0F, 0.5F));
  EXPECT_EQ(fused(0, 0, 0, 0).first, 0);
}

TEST(Fusion, GrowsLessCertainWhereTheyContradict) {
  for (const float other : {0.5F, 1.5F, 2.6F, 9.0F}) {
    for (const float share : {0.001F, 0.02F, 0.05F}) {
      const auto [depth, sigma] = fused(2, 0.04, other, share * other);
      const bool kept_stereo = std::abs(depth - 2) < 1e-4;
      EXPECT_TRUE(kept_stereo || std::abs(depth - other) < 1e-4) << "a point in mid air";
      EXPECT_GT(sigma, 2 * (kept_stereo ? 0.04 : share * other));
    }
  }
  EXPECT_EQ(fused(1, 0.03, 3, 0.2).first, 1);  // a new obstacle, which only stereo sees
}

TEST(Fusion, JoinsTheTwoDepthsOfARig) {
  const Rig rig = stereo_rig(Camera(kIntrinsics), {0.01, 0.1, 0});
  MultiViewDepth sweep(rig, {});
  approach(sweep, rig);
  const Frame frame = photograph(rig);
  const DepthImage stereo = DepthEstimator(rig, {}).estimate(frame);
  const DepthImage both = fuse_depth(stereo, sweep.estimate(frame, {}));
  expect_plane(both, 0.9, 0.015);
  EXPECT_LT(cv::mean(both.sigma, stereo.depth > 0)[0],
            0.9 * cv::mean(stereo.sigma, stereo.depth > 0)[0]);
}

}  // namespace
}  // namespace sigmaslam
