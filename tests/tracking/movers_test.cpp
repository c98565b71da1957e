#include "tracking/movers.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace sigmaslam {
namespace {

/// How many of twelve neighbouring outliers are judged to move, if the i-th is `error(i)` off.
template <class Error>
auto judged_moving(Error error) {
  const Camera camera(Pinhole{640, 480, 400, 400, 320, 240});
  const Viewpoint view(camera, Pose());
  std::array<MapPoint, 12> landmarks;
  std::vector<Movers::Residual> residuals;
  std::vector<Movers::Spot> spots;
  for (int i = 0; i < std::ssize(landmarks); ++i) {
    const Vec2 pixel(300 + 4 * i, 240);
    landmarks[i] = {i, {Vec3::Zero(), axes_along(*camera.unproject(pixel)), 0.5}};
    residuals.push_back({&landmarks[i], 0, pixel, error(i), true});
    spots.push_back({pixel, 0.5});
  }
  Movers movers;
  movers.note(0, residuals, 100);
  return std::ranges::count(movers.judge(view, spots, 100), true);
}

TEST(Movers, OutliersThatStrayTogetherMove) {
  EXPECT_EQ(judged_moving([](int i) { return Vec2(5, 0.05 * i); }), 12);
}

TEST(Movers, OutliersThatEachGoTheirOwnWayDoNot) {
  EXPECT_EQ(judged_moving([](int i) { return Vec2(5 * std::cos(i / 2.0), 5 * std::sin(i / 2.0)); }),
            0);
}

}  // namespace
}  // namespace sigmaslam
