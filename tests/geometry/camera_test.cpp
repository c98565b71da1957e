#include "geometry/camera.h"

#include <vector>

#include "base/error.h"
#include "base/random.h"
#include "support/jacobian.h"

namespace sigmaslam {
namespace {

Camera make(double focal, Lens lens, const std::vector<double>& coefficients) {
  return Camera({752, 480, focal, focal * 0.99, 370, 245}, lens, coefficients);
}

std::vector<Camera> every_lens() {
  return {make(458, Lens::kRadialTangential, {-0.28, 0.07, 2e-4, 2e-5}),
          make(458, Lens::kRadialTangential, {0.4, 0.05, 1e-3, -1e-3, 0.01, 0.55, 0.05, 0.01}),
          make(230, Lens::kEquidistant, {0.003, 0.0007, -0.002, 0.0002}),
          make(350, Lens::kDoubleSphere, {-0.24, 0.57}),
          make(460, Lens::kExtendedUnified, {0.59, 1.1}),
          make(900, Lens::kOmnidirectional, {1.1, -0.2, 0.05, 1e-3, -1e-3})};
}

TEST(Camera, ProjectionInvertsUnprojectionWithTheRightJacobian) {
  Random random(1);
  for (const Camera& camera : every_lens()) {
    SCOPED_TRACE(lens_name(camera.lens()));
    for (int i = 0; i < 300; ++i) {
      const Vec2 pixel =
          i == 0 ? Vec2(370, 245) : Vec2(random.uniform(0, 751), random.uniform(0, 479));
      const auto ray = camera.unproject(pixel);
      ASSERT_TRUE(ray) << pixel.transpose();
      const Vec3 point = *ray * random.uniform(0.5, 5);
      Mat<2, 3> jacobian;
      ASSERT_LT((camera.project(point, &jacobian).value() - pixel).norm(), 1e-6);
      ASSERT_TRUE(test::is_jacobian<3>(
          jacobian, [&](const Vec3& delta) { return camera.project(point + delta).value(); }));
    }
  }
}

TEST(Camera, MatchesTheModelsFormulas) {
  const Vec3 point(0.6, 0, 2);
  EXPECT_NEAR(make(400, Lens::kRadialTangential, {-0.2}).project(point)->x(),
              370 + 400 * 0.3 * (1 - 0.2 * 0.09), 1e-9);
  EXPECT_NEAR(make(400, Lens::kEquidistant, {}).project(point)->x(), 370 + 400 * std::atan(0.3),
              1e-9);
}

TEST(Camera, FisheyeSeesBehindItself) {
  EXPECT_LT(make(230, Lens::kEquidistant, {}).unproject({751, 245})->z(), 0);
}

TEST(Camera, DistortionDoesNotFoldOutsidePointsIntoTheImage) {
  const Camera camera = make(458, Lens::kRadialTangential, {-0.28});
  EXPECT_FALSE(camera.project({1.8, 0, 1}));
  EXPECT_FALSE(camera.project({0, 0, -1}));
}

TEST(Camera, RefusesImpossibleValues) {
  EXPECT_THROW(make(0, Lens::kEquidistant, {}), InputError);
  EXPECT_THROW(make(400, Lens::kEquidistant, {0, 0, 0, 0, 0}), InputError);
  EXPECT_THROW(make(400, Lens::kEquidistant, {std::nan("")}), InputError);
}

}  // namespace
}  // namespace sigmaslam
