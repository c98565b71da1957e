#pragma once

#include <memory>

#include "sigmaslam/map.h"

namespace sigmaslam {
class SubmapSet;
}

namespace sigmaslam::v1 {

/// Work on the whole of it uses at most `threads`.
Map map_of(std::shared_ptr<const SubmapSet> submaps, int threads);

}  // namespace sigmaslam::v1
