#pragma once

#include <string>

#include "geometry/pose.h"
#include "submaps/provenance.h"
#include "volume/volume.h"

namespace sigmaslam {

/// All that is known of a submap without its cells.
struct SubmapHeader {
  double voxel_size = 0;
  Pose volume_from_anchor;
  Eigen::AlignedBox3i chunk_bounds;
  int generation = 0;  // later ones are right where they contradict earlier ones
  Provenance provenance;
};

/// In the format of submap.fbs.
std::string encode_header(const SubmapHeader& header);
std::string encode_cells(const Volume& volume);

/// Both throw InputError for damaged bytes.
SubmapHeader decode_header(const std::string& bytes);
Volume decode_cells(const std::string& bytes, const SubmapHeader& header);

}  // namespace sigmaslam
