#include "window/window.h"

#include <Eigen/LU>
#include <algorithm>

#include "base/random.h"
#include "support/jacobian.h"

namespace sigmaslam {
namespace {

Rig stereo_rig() {
  const Camera model({640, 480, 400, 400, 320, 240});
  const Pose left = perturb(Pose(), (Vec6() << 0.02, 0.03, 0.05, 0.02, -0.03, 0.01).finished());
  return {{{"left", model, left}, {"right", model, left * Pose::transX(0.2)}}};
}

Keyframe moving_keyframe(double phase) {
  Keyframe keyframe;
  keyframe.state.world_from_imu =
      perturb(Pose(), phase * (Vec6() << 3, -2, 1, 0.5, -0.3, 0.8).finished());
  keyframe.state.velocity = {1, 0.5, -0.2};
  keyframe.gyro = {0.3, -0.6, 0.9};
  keyframe.pivot = {0.5, 0.5, 0.5};
  return keyframe;
}

Keyframe stepped(Keyframe keyframe, const Vec6& step) {
  keyframe.apply((Vec15() << step, Mat<9, 1>::Zero()).finished());
  return keyframe;
}

TEST(Keyframe, ViewJacobianMatchesCentralDifferences) {
  const Mounting mounting(stereo_rig());
  Keyframe keyframe = moving_keyframe(1);
  keyframe.update_views(mounting);
  const auto camera_after = [&](const Mat<13, 1>& step) {
    Mounting changed = mounting;
    changed.imu_from_cameras[1] = perturb(changed.imu_from_cameras[1], step.segment<6>(6));
    changed.time_offset += step[12];
    return stepped(keyframe, step.head<6>()).pose_at_exposure(changed) *
           changed.imu_from_cameras[1];
  };
  EXPECT_TRUE(test::is_jacobian<13>(keyframe.views[1].chain, [&](const Mat<13, 1>& step) {
    return difference(camera_after(step), camera_after(Mat<13, 1>::Zero()));
  }));
}

TEST(Keyframe, RelativePoseJacobiansMatchCentralDifferences) {
  const Mounting mounting(stereo_rig());
  const Keyframe a = moving_keyframe(1);
  const Keyframe b = moving_keyframe(-0.5);
  const RelativePose relative(a, b, mounting, mounting);
  const auto change = [&](const Keyframe& parent, const Keyframe& keyframe) {
    return difference(RelativePose(parent, keyframe, mounting, mounting).parent_from_keyframe,
                      relative.parent_from_keyframe);
  };
  EXPECT_TRUE(test::is_jacobian<6>(relative.by_parent,
                                   [&](const Vec6& step) { return change(stepped(a, step), b); }));
  EXPECT_TRUE(test::is_jacobian<6>(relative.by_keyframe,
                                   [&](const Vec6& step) { return change(a, stepped(b, step)); }));
}

/// A rig that turns on a circle in a ring of points, and sees them with known identities.
class Carousel {
 public:
  Carousel(const WindowOptions& options, int seed)
      : window_(stereo_rig(), Mounting(stereo_rig()), options), random_(seed) {
    for (int i = 0; i < 400; ++i) {
      const Vec3 out(random_.uniform(-0.3, 0.3), random_.uniform(-1.5, 1.5), random_.uniform(3, 5));
      points_.push_back(Rotation::rotY(random_.uniform(0, 2 * std::numbers::pi)) * out);
    }
  }

  static Pose truth(int index) {
    return Pose::transZ(-1) * Pose::rotY(index * std::numbers::pi / 10) * Pose::transZ(1);
  }

  void add(int index) {
    Keyframe keyframe;
    keyframe.id = keyframe.time = index;
    if (index > 0) keyframe.state.world_from_imu = window_.newest().state.world_from_imu * truth(1);
    window_.add_keyframe(keyframe);
    const std::vector<MapPoint> known = window_.map_points();
    for (LandmarkId id = 0; id < std::ssize(points_); ++id) {
      sight(id, index, std::ranges::binary_search(known, id, {}, &MapPoint::id));
    }
    ASSERT_TRUE(window_.optimise(5));
    window_.slide(true, departures_);
  }

  [[nodiscard]] const Window& window() const { return window_; }
  [[nodiscard]] const Departures& departures() const { return departures_; }

 private:
  void sight(LandmarkId id, int index, bool is_known) {
    std::vector<Sighting> sightings;
    for (int camera = 0; camera < 2; ++camera) {
      const RigCamera& mounted = rig_.cameras[camera];
      const auto pixel =
          mounted.model.project((truth(index) * mounted.body_from_camera).inverse() * points_[id]);
      if (!pixel || !mounted.model.contains(*pixel)) return;
      // The window takes the errors of real patches to be worth 1.5 times their size.
      const Vec2 noise(random_.normal(0.3), random_.normal(0.3));
      sightings.push_back(
          {id, Measurement::of_pixel(camera, *pixel + noise, 0.2 * Mat2::Identity()), is_known});
    }
    if (!is_known) {
      const Vec3 seen =
          window_.newest().state.world_from_imu.so3() * (truth(index).inverse() * points_[id]);
      window_.add_landmark(id, {window_.newest().state.world_from_imu.translation(),
                                axes_along(seen.normalized()), 1 / seen.norm()});
    }
    for (const Sighting& sighting : sightings) window_.observe(sighting);
  }

  Rig rig_ = stereo_rig();
  Window window_;
  Random random_;
  std::vector<Vec3> points_;
  Departures departures_;
};

TEST(Window, SleepingAndWakingGivesTheAnswerOfAFullAdjustment) {
  // Only keyframes that are redundant lose anything, and the first lap has few.
  Carousel sliding({.recent_keyframes = 3, .map_keyframes = 100}, 1);
  Carousel whole({.recent_keyframes = 100, .map_keyframes = 100}, 1);
  double before_loop = 0;
  for (int index = 0; index <= 20; ++index) {
    sliding.add(index);
    whole.add(index);
    if (index == 14) before_loop = sliding.window().body_covariance().trace();
  }
  const Vec6 apart = difference(sliding.window().newest().state.world_from_imu,
                                whole.window().newest().state.world_from_imu);
  const double variance = whole.window().body_covariance().trace();
  EXPECT_LT(apart.squaredNorm(), variance / 2);
  EXPECT_NEAR(sliding.window().body_covariance().trace() / variance, 1.1, 0.3);
  EXPECT_LT(variance, before_loop / 20);
}

TEST(Window, MarginalisingInventsNoCertainty) {
  constexpr int kRuns = 20;
  double total = 0;
  for (int seed = 0; seed < kRuns; ++seed) {
    Carousel carousel({.recent_keyframes = 3, .map_keyframes = 2}, seed);
    for (int index = 0; index <= 15; ++index) carousel.add(index);
    ASSERT_EQ(carousel.window().keyframes().size(), 5);
    ASSERT_EQ(carousel.departures().links.size(), 11);
    const Vec6 error =
        difference(carousel.window().newest().state.world_from_imu, Carousel::truth(15));
    total += error.dot(carousel.window().body_covariance().inverse() * error);
  }
  EXPECT_LT(total / kRuns, 7);
  EXPECT_GT(total / kRuns, 1.5);
}

}  // namespace
}  // namespace sigmaslam
