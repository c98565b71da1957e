#pragma once

#include <string>

#include "data/mesh.h"
#include "geometry/vectors.h"

namespace sigmaslam {

/// A binary glTF 2.0 file. The vertices keep their coordinates; their node turns `up` onto +y,
/// which is up in glTF.
std::string glb_bytes(const Mesh& mesh, const Vec3& up);

}  // namespace sigmaslam
