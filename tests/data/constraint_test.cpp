#include "data/constraint.h"

#include <gtest/gtest.h>

#include <Eigen/LU>

#include "support/jacobian.h"

namespace sigmaslam {
namespace {

Pose some_pose() { return perturb(Pose(), Vec6::Random()); }

Constraint of_rank(int rank) {
  const Eigen::MatrixXd root = 100 * Eigen::MatrixXd::Random(rank, 6);
  return {1, 2, some_pose(), root.transpose() * root};
}

double cost(const Constraint& constraint, const Pose& anchor_from_keyframe) {
  return (constraint.whitener() * difference(anchor_from_keyframe, constraint.anchor_from_keyframe))
      .squaredNorm();
}

TEST(Constraint, ItsWhitenerSquaresToASingularInformation) {
  const Constraint wall = of_rank(3);
  EXPECT_TRUE((wall.whitener().transpose() * wall.whitener()).isApprox(wall.information, 1e-9));
}

TEST(Constraint, CostsTheSameFromEitherEndAndFromAnExactParent) {
  const Constraint wall = of_rank(3);
  const Pose near = perturb(wall.anchor_from_keyframe, 1e-5 * Vec6::Random());
  EXPECT_NEAR(cost(wall.reversed(), near.inverse()) / cost(wall, near), 1, 1e-3);

  const KeyframeLink link{1, 0, some_pose()};
  const Constraint moved = wall.seen_from_parent(link);
  EXPECT_EQ(moved.anchor, 0);
  EXPECT_NEAR(cost(moved, link.parent_from_keyframe * near) / cost(wall, near), 1, 1e-3);
}

TEST(Constraint, TakesOnTheUncertaintyOfTheLink) {
  const Constraint full = of_rank(6);
  const KeyframeLink exact{1, 0, some_pose()};
  KeyframeLink vague = exact;
  vague.covariance = 1e-4 * Mat6::Identity();
  const Constraint moved = full.seen_from_parent(exact);
  const Mat6 by_link =
      rigid_transport(exact.parent_from_keyframe.so3() * full.anchor_from_keyframe.translation());
  EXPECT_TRUE(test::is_jacobian<6>(by_link, [&](const Vec6& delta) {
    return difference(perturb(exact.parent_from_keyframe, delta) * full.anchor_from_keyframe,
                      moved.anchor_from_keyframe);
  }));
  const Mat6 added =
      full.seen_from_parent(vague).information.inverse() - moved.information.inverse();
  EXPECT_TRUE(added.isApprox(by_link * vague.covariance * by_link.transpose(), 1e-5));
}

}  // namespace
}  // namespace sigmaslam
