#pragma once

#include "store/stored_map.h"

/// Between a map and the rows of its file, the first of which is the index (map.fbs).
namespace sigmaslam {

std::vector<Blob> encode_map(const StoredMap& map);

/// Throws InputError for an index that is not sound.
StoredMap decode_map(const std::function<Blob(std::uint64_t id)>& row);

}  // namespace sigmaslam
