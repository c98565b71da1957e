#include "data/constraint.h"

#include <Eigen/Cholesky>
#include <Eigen/LU>

namespace sigmaslam {

Mat6 turning(const Rotation& rotation) {
  Mat6 turn = Mat6::Zero();
  turn.topLeftCorner<3, 3>() = turn.bottomRightCorner<3, 3>() = rotation.matrix();
  return turn;
}

Constraint Constraint::reversed() const {
  const Mat6 by_reversed =
      -rigid_transport(anchor_from_keyframe.translation()) * turning(anchor_from_keyframe.so3());
  return {keyframe, anchor, anchor_from_keyframe.inverse(),
          by_reversed.transpose() * information * by_reversed};
}

Constraint Constraint::seen_from_parent(const KeyframeLink& of_anchor) const {
  const Rotation& parent_from_anchor = of_anchor.parent_from_keyframe.so3();
  const Mat6 turn = turning(parent_from_anchor);
  const Mat6 turned = turn * information * turn.transpose();
  const Mat6 lever = rigid_transport(parent_from_anchor * anchor_from_keyframe.translation());
  const Mat6 added = lever * of_anchor.covariance * lever.transpose();
  // (H^-1 + C)^-1, in the form that holds for a singular H.
  const Mat6 weakened = (Mat6::Identity() + turned * added).partialPivLu().solve(turned);
  return {of_anchor.parent, keyframe, of_anchor.parent_from_keyframe * anchor_from_keyframe,
          0.5 * (weakened + weakened.transpose())};
}

Mat6 Constraint::whitener() const {
  const Eigen::LDLT<Mat6> factors(information);
  return factors.vectorD().cwiseMax(0).cwiseSqrt().asDiagonal() * Mat6(factors.matrixU()) *
         Mat6(factors.transpositionsP() * Mat6::Identity());
}

}  // namespace sigmaslam
