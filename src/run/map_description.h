#pragma once

#include <string>

#include "pipeline/loaded_map.h"

namespace sigmaslam {

std::string map_json(const StoredMap& map, LoadedMap& loaded);
std::string map_text(const StoredMap& map, LoadedMap& loaded);

}  // namespace sigmaslam
