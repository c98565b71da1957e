#pragma once

#include <vector>

#include "eval/mesh_distance.h"
#include "geometry/pose.h"

namespace sigmaslam {

/// One point, the first, for each cube of `spacing` that holds any; at most a million, evenly.
std::vector<Vec3> thin_points(const std::vector<Eigen::Vector3f>& points, double spacing);

/// Points spread evenly over the triangles, one for each square of `spacing`, and at most a
/// million. A mesh without triangles gives its vertices, thinned.
std::vector<Vec3> sample_surface(const Mesh& mesh, double spacing);

/// Point-to-plane ICP from `truth_from_points`, which must be right to within a few decimetres.
Pose align_to_surface(const std::vector<Vec3>& points, const MeshDistance& truth,
                      Pose truth_from_points);

/// Of each point from a surface, which must not be empty.
std::vector<double> distances_to(const MeshDistance& surface, const std::vector<Vec3>& points,
                                 const Pose& surface_from_points);

/// The share of the points that lie within `radius` of a surface.
double share_within(const MeshDistance& surface, const std::vector<Vec3>& points,
                    const Pose& surface_from_points, double radius);

}  // namespace sigmaslam
