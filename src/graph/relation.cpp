#include "graph/relation.h"

namespace sigmaslam {
namespace {

Mat6 on_both_halves(const Rotation& rotation) {
  Mat6 both = Mat6::Zero();
  both.topLeftCorner<3, 3>() = both.bottomRightCorner<3, 3>() = rotation.matrix();
  return both;
}

Mat6 propagated(const Mat6& covariance, const Mat6& jacobian) {
  return jacobian * covariance * jacobian.transpose();
}

}  // namespace

Mat6 rotated(const Mat6& covariance, const Rotation& rotation) {
  return propagated(covariance, on_both_halves(rotation));
}

Mat6 carried(const Mat6& covariance, const Vec3& lever) {
  return propagated(covariance, rigid_transport(lever));
}

Relation reversed(const Relation& relation) {
  const Pose inverse = relation.parent_from_keyframe.inverse();
  const Mat6 at_parent = carried(relation.covariance, -relation.parent_from_keyframe.translation());
  return {relation.parent, relation.keyframe, inverse, rotated(at_parent, inverse.so3())};
}

Relation chained(const Relation& first, const Relation& second) {
  const Rotation& turn = first.parent_from_keyframe.so3();
  return {second.keyframe, first.parent, first.parent_from_keyframe * second.parent_from_keyframe,
          carried(first.covariance, turn * second.parent_from_keyframe.translation()) +
              rotated(second.covariance, turn)};
}

RelationError::RelationError(const Relation& relation, const Pose& world_from_parent,
                             const Pose& world_from_keyframe)
    : error(difference(world_from_parent.inverse() * world_from_keyframe,
                       relation.parent_from_keyframe)),
      by_keyframe(on_both_halves(world_from_parent.so3().inverse())) {
  by_keyframe.bottomRightCorner<3, 3>().applyOnTheLeft(right_jacobian_inverse(-error.tail<3>()));
  by_parent = -by_keyframe *
              rigid_transport(world_from_keyframe.translation() - world_from_parent.translation());
}

}  // namespace sigmaslam
