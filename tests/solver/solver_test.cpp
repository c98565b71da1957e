#include <hwy/highway.h>

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "base/random.h"
#include "solver/cholesky.h"
#include "solver/pose_fit.h"
#include "solver/quadratic.h"
#include "solver/view_residual.h"
#include "support/jacobian.h"

namespace sigmaslam {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

MatrixXd random_matrix(int rows, int columns, Random& random) {
  return MatrixXd::NullaryExpr(rows, columns, [&] { return random.normal(); });
}

MatrixXd random_information(int size, Random& random) {
  const MatrixXd root = random_matrix(size, size + 3, random);
  return root * root.transpose();
}

Camera camera() {
  return Camera({640, 480, 400, 410, 320, 240}, Lens::kRadialTangential, std::array{-0.2, 0.05});
}

TEST(Cholesky, MatchesEigenAtEverySizeOnEveryTarget) {
  Random random(1);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const int size : {1, 3, 4, 7, 15, 16, 17, 34, 67, 130}) {
      const MatrixXd information = random_information(size, random);
      MatrixXd factor = information.triangularView<Eigen::Lower>();
      ASSERT_TRUE(factorise(factor));
      EXPECT_TRUE(MatrixXd(factor.triangularView<Eigen::Lower>())
                      .isApprox(MatrixXd(information.llt().matrixL()), 1e-9));
      factor = information;
      factor(size - 1, size - 1) = 0;
      EXPECT_FALSE(factorise(factor));
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Quadratic, MarginalisingKeepsTheMeanAndCovarianceOfTheRest) {
  Random random(2);
  Quadratic cost{random_information(12, random), random_matrix(12, 1, random)};
  const MatrixXd covariance = cost.hessian.llt().solve(MatrixXd::Identity(12, 12));
  const VectorXd mean = -covariance * cost.gradient;
  cost.marginalise(3, 4);

  const std::vector<int> rest{0, 1, 2, 7, 8, 9, 10, 11};
  ASSERT_TRUE(factorise(cost.hessian));
  EXPECT_TRUE(solve_factorised(cost.hessian, -cost.gradient).isApprox(mean(rest), 1e-9));
  EXPECT_TRUE(
      covariance_of(cost.hessian, MatrixXd::Identity(8, 8)).isApprox(covariance(rest, rest), 1e-9));
}

TEST(ViewResidual, JacobiansMatchCentralDifferences) {
  const Camera model = camera();
  const Pose pose = perturb(Pose(), (Vec6() << 0.3, -0.2, 0.1, 0.1, -0.2, 0.3).finished());
  const RayPoint point{{0.1, 0.2, -0.1}, axes_along(Vec3(0.1, -0.2, 1).normalized()), 0.4};
  for (const Measurement& measurement :
       {Measurement::of_pixel(0, {300, 200}, (Mat2() << 2, 0.5, 0.5, 1).finished()),
        Measurement::of_range(Measurement::Kind::kInverseRange, 0, 0.5, 0.01)}) {
    const ViewResidual residual = view_residual({model, pose}, point, measurement).value();
    EXPECT_TRUE(test::is_jacobian<6>(residual.by_camera, [&](const Vec6& delta) {
      return view_residual({model, perturb(pose, delta)}, point, measurement)->error;
    }));
    EXPECT_TRUE(test::is_jacobian<3>(residual.by_point, [&](const Vec3& delta) {
      return view_residual({model, pose}, perturb(point, delta), measurement)->error;
    }));
  }
}

TEST(PoseFit, FindsAFarPoseDespiteAThirdOfOutliers) {
  Random random(3);
  const Mounting mounting(Rig{{{"camera", camera(), Pose::transX(0.1)}}});
  const Pose truth = perturb(Pose(), (Vec6() << 0.1, -0.1, 0.05, 0.05, 0.04, -0.08).finished());
  const Viewpoint view = mounting.viewpoints(truth)[0];
  std::vector<MapPoint> points(150);
  std::vector<PointMatch> matches;
  for (MapPoint& point : points) {
    Vec2 pixel(random.uniform(50, 590), random.uniform(50, 430));
    point.point = {view.centre,
                   axes_along(view.camera_from_world.transpose() * *view.camera->unproject(pixel)),
                   random.uniform(0.1, 1)};
    pixel += (matches.size() % 3 == 0 ? 40 : 0.3) * Vec2(random.normal(), random.normal());
    matches.push_back({&point, Measurement::of_pixel(0, pixel, 0.09 * Mat2::Identity())});
  }
  const PoseFit fit = fit_pose(mounting, {}, matches, Pose());
  const Vec6 error = difference(fit.pose.world_from_imu, truth);
  EXPECT_EQ(fit.inlier_count, 100);
  EXPECT_LT(error.norm(), 2e-3);
  EXPECT_LT(error.dot(fit.pose.covariance.inverse() * error), 20);
}

}  // namespace
}  // namespace sigmaslam
