#include "vision/patch.h"

#include <gtest/gtest.h>
#include <hwy/highway.h>

#include <opencv2/imgproc.hpp>

#include "base/random.h"
#include "vision/corners.h"
#include "vision/patch_kernels.h"
#include "vision/smoothing.h"

namespace sigmaslam {
namespace {

cv::Mat1b blobs() {
  Random random(1);
  cv::Mat1b image(240, 320, std::uint8_t{110});
  for (int i = 0; i < 1500; ++i) {
    cv::circle(image, {random.below(320), random.below(240)}, 2 + random.below(i < 200 ? 30 : 6),
               40 + random.below(150), cv::FILLED, cv::LINE_AA);
  }
  return image;
}

double bilinear(const cv::Mat1b& image, const Vec2& point) {
  const double x = std::clamp(point.x(), 0.0, image.cols - 1.01);
  const double y = std::clamp(point.y(), 0.0, image.rows - 1.01);
  const int u = static_cast<int>(x);
  const int v = static_cast<int>(y);
  return std::lerp(std::lerp(image(v, u), image(v, u + 1), x - u),
                   std::lerp(image(v + 1, u), image(v + 1, u + 1), x - u), y - v) -
         kMidGrey;
}

TEST(Smoothing, EqualsOpenCvsOnEveryTarget) {
  for (const cv::Size size : {cv::Size(1, 1), cv::Size(7, 2), cv::Size(64, 5), cv::Size(131, 9)}) {
    cv::Mat1b picture(size);
    cv::randu(picture, 0, 256);
    cv::Mat1b expected;
    cv::GaussianBlur(picture, expected, {3, 3}, 0, 0, cv::BORDER_REPLICATE);
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      cv::Mat1b smooth(size, 0);
      smooth_lightly(picture, smooth);
      EXPECT_EQ(cv::norm(smooth, expected, cv::NORM_INF), 0) << size << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(PatchKernels, MatchAPlainReferenceOnEveryTarget) {
  const Pyramid pyramid(blobs());
  const PatchPattern& pattern = patch_pattern();
  const Mat2 warp = (Mat2() << 1.1, 0.3, -0.2, 0.9).finished();
  const Vec2 direction(0.6, -0.8);
  for (const Vec2& centre : {Vec2(100.3, 80.7), Vec2(1.2, 2.5), Vec2(318.5, 238.9)}) {
    Eigen::MatrixXd columns(kPatchSamples, 7);
    for (int i = 0; i < kPatchSamples; ++i) {
      const Vec2 offset(pattern.x[i], pattern.y[i]);
      const auto at = [&](double dx, double dy) {
        return bilinear(pyramid.image(0), centre + warp * (offset + Vec2(dx, dy)));
      };
      const Vec2 slope((at(1, 0) - at(-1, 0)) / 2, (at(0, 1) - at(0, -1)) / 2);
      columns.row(i) << slope.transpose(), slope.dot(direction) * offset.transpose(), at(0, 0), 1,
          bilinear(pyramid.image(0), centre + offset);
      columns.row(i) *= pattern.root_weight[i];
    }
    const Eigen::MatrixXd expected = columns.transpose().lazyProduct(columns);

    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      PatchModel model;
      build_patch_model(pyramid.pixels(0), centre, warp, direction, model);
      const PatchProducts products = correlate_patch(model, pyramid.pixels(0), centre);
      EXPECT_TRUE(model.gram.isApprox(expected.topLeftCorner(6, 6), 1e-4));
      EXPECT_TRUE(products.with_columns.isApprox(expected.col(6).head(6), 1e-4));
      EXPECT_NEAR(products.with_itself / expected(6, 6), 1, 1e-4);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Patch, FindsCornersAgainThroughAWarpAShearAndAnExposureChange) {
  const cv::Mat1b host = blobs();
  const Mat2 known = (Mat2() << 1.1, 0.2, -0.2, 1.1).finished();
  const Vec2 shear(0.08, -0.05);
  const Mat2 actual = (Mat2::Identity() + Vec2::UnitX() * shear.transpose()) * known;
  const Vec2 shift(-40.3, 20.6);
  cv::Mat1b target;
  cv::warpAffine(
      host, target,
      cv::Matx23d(actual(0, 0), actual(0, 1), shift.x(), actual(1, 0), actual(1, 1), shift.y()),
      host.size(), cv::INTER_CUBIC);
  target.convertTo(target, -1, 0.7, 30);

  const Pyramid from(host);
  const Pyramid to(target);
  int tried = 0;
  int found = 0;
  Vec2 mean_shear = Vec2::Zero();
  for (const Vec2& corner : find_corners(from, CellGrid(320, 240, 150))) {
    const Vec2 truth = actual * corner + shift;
    if (!cv::Rect(20, 20, 280, 200).contains(cv::Point2d(truth.x(), truth.y()))) continue;
    ++tried;
    const auto match =
        Patch(from, corner)
            .align(to, truth + Vec2(6, -5), 2, {known, Vec2::UnitX(), 10 * Mat2::Identity()});
    if (!match || (match->pixel - truth).norm() > 0.15) continue;
    ++found;
    mean_shear += match->shear;
  }
  EXPECT_GT(tried, 50);
  EXPECT_GT(found, 0.9 * tried);
  EXPECT_LT((mean_shear / found - shear).norm(), 0.02);
}

TEST(Corners, AvoidTakenCellsAndNoise) {
  const Pyramid pyramid(blobs());
  const CellGrid grid(320, 240, 48);
  const std::vector<Vec2> corners = find_corners(pyramid, grid);
  EXPECT_GT(corners.size(), 44);
  EXPECT_LE(find_corners(pyramid, grid, corners).size(), 48 - corners.size());

  cv::Mat1b noise(240, 320);
  cv::RNG(1).fill(noise, cv::RNG::NORMAL, 100, 3);
  EXPECT_TRUE(find_corners(Pyramid(noise), grid).empty());
}

}  // namespace
}  // namespace sigmaslam
