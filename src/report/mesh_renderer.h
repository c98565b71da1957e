#pragma once

#include <limits>
#include <opencv2/core/mat.hpp>
#include <span>

#include "data/mesh.h"
#include "geometry/camera.h"
#include "geometry/pose.h"

namespace sigmaslam {

struct MeshView {
  Pinhole camera;
  Pose world_from_camera;
  Vec3 up = Vec3::UnitZ();                               // unit; the light comes from above
  double cut = std::numeric_limits<double>::infinity();  // along `up`; nothing higher is drawn
};

struct MeshPicture {
  cv::Mat3b colour;  // RGB, anti-aliased
  cv::Mat1f depth;   // m along the optical axis; infinite where there is no surface
};

/// Brightens a dark mesh towards a mean of mid grey, and lifts black so that shading shows on it.
std::array<float, 256> tone_curve(const Mesh& mesh);

/// Draws the faces that look at the camera, so near walls and the ceiling do not hide a room.
MeshPicture render_mesh(const Mesh& mesh, const MeshView& view);

/// Turns the world so that `up` becomes z.
Rotation level_from_world(const Vec3& up);

/// A view that looks along `heading` (rad about `up`) and `pitch` (rad) down, and holds all of
/// `points` but a few strays.
MeshView overview(std::span<const Eigen::Vector3f> points, const Vec3& up, double heading,
                  double pitch, cv::Size size);

}  // namespace sigmaslam
