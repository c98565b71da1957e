#pragma once

#include <memory>

namespace sigmaslam {

struct StoredMap;

/// The map that a run starts from, if any, as read_map() gives it.
struct MapStart {
  std::shared_ptr<const StoredMap> map;
  bool localise_only = false;  // the map stays as it is
};

}  // namespace sigmaslam
