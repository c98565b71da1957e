#include <gmock/gmock.h>

#include "sigmaslam/sigmaslam.h"

namespace {

using namespace sigmaslam;

constexpr int kWidth = 64;
constexpr int kHeight = 48;

Rig rgbd_rig() { return {.cameras = {{{kWidth, kHeight, 50, 50, 32, 24}}}, .has_depth = true}; }

TEST(Image, RowsMayHavePadding) {
  constexpr int kRow = kWidth + 16;
  const std::vector<std::uint8_t> grey(kRow * kHeight, 100);
  std::vector<std::uint16_t> millimetres(kRow * kHeight, 9000);
  for (int y = 0; y < kHeight; ++y) std::fill_n(&millimetres[y * kRow], kWidth, 2000);
  Frame frame{.images = {{kWidth, kHeight, PixelFormat::kGrey, grey.data(), kRow}},
              .depth = {kWidth, kHeight, PixelFormat::kMillimetres, millimetres.data(), 2 * kRow}};
  DepthEstimator estimator(rgbd_rig());
  const Image depth = estimator.estimate(frame).depth;
  const auto* metres = static_cast<const float*>(depth.pixels);
  EXPECT_FLOAT_EQ(*std::max_element(metres, metres + depth.width * depth.height), 2);

  frame.depth.stride = kWidth;
  EXPECT_THROW(estimator.estimate(frame), InputError);
}

TEST(Image, AnOwnerIsKeptForAsLongAsItsPixelsAreNeeded) {
  const auto pixels = std::make_shared<std::vector<std::uint8_t>>(kWidth * kHeight);
  {
    LiveSlam slam(rgbd_rig());
    slam.add_image(0, 1, {kWidth, kHeight, PixelFormat::kGrey, pixels->data(), 0, pixels});
    EXPECT_EQ(pixels.use_count(), 2) << "it waits for its depth";
  }
  EXPECT_EQ(pixels.use_count(), 1);
}

}  // namespace
