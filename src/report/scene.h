#pragma once

#include <span>
#include <string>

#include "report/mesh_renderer.h"
#include "report/run_figures.h"

namespace sigmaslam::report {

/// One stroke over all twelve edges of an object's box.
std::vector<Vec3> box_stroke(const MapObject& object);

/// The mesh with colours, and coarser if it needs that to hold its arrays in `max_bytes`.
Mesh fit_mesh(Mesh mesh, std::size_t max_bytes);

/// The mesh, the path and the objects in a view that turns about the middle of `points`. It starts
/// as `view`, and `still` stands in for it where scripts or WebGL do not run.
std::string turning_scene(const RunResult& result, const RunFigures& figures, const MeshView& view,
                          std::span<const Eigen::Vector3f> points, std::string_view still);

}  // namespace sigmaslam::report
