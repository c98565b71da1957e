#pragma once

#include <optional>

#include "io/stream/sensors.h"

namespace sigmaslam {

/// Nothing if the path is no bag. `given` is what --calib says.
std::optional<Sensors> open_bag(const RecordingRequest& request, const Calibration& given);

}  // namespace sigmaslam
