#pragma once

#include <filesystem>
#include <string>

#include "data/mesh.h"

namespace sigmaslam {

/// A binary little-endian PLY file, with colours if the mesh has them.
std::string ply_bytes(const Mesh& mesh);

/// Reads an ASCII or binary PLY file. Polygons are split into triangles; a point cloud has none.
/// Throws InputError.
Mesh read_ply(const std::filesystem::path& file);

}  // namespace sigmaslam
