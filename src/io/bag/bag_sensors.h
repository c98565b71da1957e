#pragma once

#include <optional>

#include "io/bag/topic_choice.h"
#include "io/stream/sensors.h"

namespace sigmaslam {

/// Nothing if the path is no bag. `given` is what --calib says.
std::optional<Sensors> open_bag(const RecordingRequest& request, const Calibration& given);

/// The same, once choose_topics() has left `used` of the given calibration.
Sensors bag_sensors(const std::shared_ptr<Bag>& bag, const ChosenTopics& topics,
                    const Calibration& used, const RecordingRequest& request);

}  // namespace sigmaslam
