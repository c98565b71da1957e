#pragma once

#include <array>
#include <functional>
#include <vector>

#include "objects/box_samples.h"

namespace sigmaslam {

/// In the depth camera's frame.
struct Segment {
  std::vector<Vec3> points;
  std::vector<Vec2> places;      // of the points, as in BoxSamples::Cell
  std::vector<Vec3> planes;      // normals of the large planes in and around the box
  std::array<bool, 4> hidden{};  // left, top, right, bottom: something nearer stands at that side
};

/// Finds the samples that lie on the detected object. Planes that go on outside the box are floor,
/// wall or table top, and other objects claim their points; of what is left, the connected piece
/// that best fills the box is the object. With a mask, the object is the large pieces on it. Some
/// sample in the box must be valid.
Segment segment_object(const BoxSamples& samples,
                       const std::function<bool(const Vec3&)>& is_claimed);

}  // namespace sigmaslam
