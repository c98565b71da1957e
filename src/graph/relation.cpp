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

Relation unknown_relation(KeyframeId keyframe, KeyframeId parent) {
  Vec6 sigmas;
  sigmas << Vec3::Constant(1e4), Vec3::Constant(10);  // m, rad
  return {keyframe, parent, Pose(), sigmas.cwiseAbs2().asDiagonal()};
}

Relation as_posed(Relation edge, const KeyframePoses& poses) {
  edge.parent_from_keyframe = poses.at(edge.parent).inverse() * poses.at(edge.keyframe);
  return edge;
}

bool agrees_with_gravity(const Relation& loop, const Pose& of_parent, const Pose& of_keyframe) {
  constexpr double kLargestTilt = 0.1;  // rad
  const Rotation turn =
      of_parent.so3() * loop.parent_from_keyframe.so3() * of_keyframe.so3().inverse();
  return (turn * Vec3::UnitZ()).z() >= std::cos(kLargestTilt);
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
