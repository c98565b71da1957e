#include "adjustment/terms.h"

#include <gtest/gtest.h>

#include "support/jacobian.h"

namespace sigmaslam::adjustment {
namespace {

TEST(ImuTerm, HasTheJacobianOfItsCorrectionAndOfAPoseUnderIt) {
  StateNode from;
  from.now.state = perturb(NavState(), 0.3 * Vec15::Random());
  Preintegration motion({1e-2, 1e-1, 1e-2, 1e-2}, from.now.state);
  for (int i = 0; i < 20; ++i) motion.integrate({0.01, {0.5, -1, 2}, {1, 2, 9}});
  StateNode to;
  to.start.motion = motion;
  to.now.state = motion.predict(from.now.state);
  const ImuTerm term(from, to);
  const auto error = [&](const Vec6& correction, double** jacobians = nullptr) {
    const std::array<const double*, 5> parameters{{{}, {}, {}, {}, correction.data()}};
    Vec15 residuals;
    term.Evaluate(parameters.data(), residuals.data(), jacobians);
    return residuals;
  };

  const Vec6 correction = 0.05 * Vec6::Random();
  Eigen::Matrix<double, 15, 6, Eigen::RowMajor> by_pose;
  Eigen::Matrix<double, 15, 6, Eigen::RowMajor> by_correction;
  std::array<double*, 5> jacobians{{{}, {}, by_pose.data(), {}, by_correction.data()}};
  error(correction, jacobians.data());

  EXPECT_TRUE(test::is_jacobian<6>(by_correction,
                                   [&](const Vec6& delta) { return error(correction + delta); }));
  const Keyframe unmoved = to.now;
  EXPECT_TRUE(test::is_jacobian<6>(by_pose, [&](const Vec6& delta) {
    Vec15 step = Vec15::Zero();
    step.head<6>() = delta;
    to.now = unmoved;
    to.now.apply(step);
    return error(correction);
  }));
}

}  // namespace
}  // namespace sigmaslam::adjustment
