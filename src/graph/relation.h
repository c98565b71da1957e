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

/// The delta from a relation to what two poses make of it, and its Jacobians for their deltas.
struct RelationError {
  RelationError(const Relation& relation, const Pose& world_from_parent,
                const Pose& world_from_keyframe);

  Vec6 error;
  Mat6 by_parent;
  Mat6 by_keyframe;
};

}  // namespace sigmaslam
