#pragma once

#include <vector>

#include "objects/box_samples.h"

namespace sigmaslam {

/// In the depth camera's frame.
struct Segment {
  std::vector<Vec3> points;
  std::vector<Vec3> planes;  // normals of the large planes in and around the box
};

/// Finds the samples that lie on the detected object. Planes that go on outside the box are floor,
/// wall or table top; of what is left, the connected piece that fills the box's middle is the
/// object. Some sample in the box must be valid.
Segment segment_object(const BoxSamples& samples);

}  // namespace sigmaslam
