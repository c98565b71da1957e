#pragma once

/// The one header to include. docs/cpp.md is the guide.

#include "sigmaslam/live_slam.h"
#include "sigmaslam/parts.h"
#include "sigmaslam/recording.h"
#include "sigmaslam/ros_decoder.h"
#include "sigmaslam/slam.h"

namespace sigmaslam {
using namespace v1;  // the version is part of each symbol's name
}
