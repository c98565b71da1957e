#pragma once

#include "base/random.h"
#include "data/detection.h"
#include "sim/scene.h"

namespace sigmaslam::sim {

/// Boxes round the visible part of each object, with a weak detector's faults scaled by `noise`.
/// `faces` tells which of the scene's faces each pixel shows.
std::vector<Detection> detect(const Scene& scene, const cv::Mat1i& faces, double noise,
                              Random random);

}  // namespace sigmaslam::sim
