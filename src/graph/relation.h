#pragma once

#include "data/keyframe_record.h"

namespace sigmaslam {

/// An edge of the pose graph, or a path of edges: one keyframe as seen from another.
using Relation = KeyframeLink;

/// The covariance of a pose's delta along axes that are turned by `rotation`.
Mat6 rotated(const Mat6& covariance, const Rotation& rotation);

/// The covariance of a pose that is fixed to the given one, `lever` further.
Mat6 carried(const Mat6& covariance, const Vec3& lever);

Relation reversed(const Relation& relation);

/// `second` starts where `first` ends. Their errors are independent.
Relation chained(const Relation& first, const Relation& second);

/// An edge that says nothing, to stand between parts of a graph until loops join them.
Relation unknown_relation(KeyframeId keyframe, KeyframeId parent);

/// The edge with its covariance, but with the pose that `poses` make of it.
Relation as_posed(Relation edge, const KeyframePoses& poses);

/// Whether a loop leaves up about where it is. Each pose is in a frame of its own whose z is up.
bool agrees_with_gravity(const Relation& loop, const Pose& of_parent, const Pose& of_keyframe);

/// The delta from a relation to what two poses make of it, and its Jacobians for their deltas.
struct RelationError {
  RelationError(const Relation& relation, const Pose& world_from_parent,
                const Pose& world_from_keyframe);

  Vec6 error;
  Mat6 by_parent;
  Mat6 by_keyframe;
};

}  // namespace sigmaslam
