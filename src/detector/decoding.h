#pragma once

#include <vector>

#include "data/detection.h"
#include "detector/layout.h"

namespace sigmaslam {

/// The surest first, in pixels from the corner of the model's input, without those that repeat a
/// surer one.
std::vector<Detection> decode_outputs(std::span<const Tensor> outputs, const Layout& layout,
                                      cv::Size input, double min_score);

}  // namespace sigmaslam
