#pragma once

#include "data/depth_image.h"
#include "volume/sensor_model.h"
#include "volume/volume.h"

namespace sigmaslam {

/// Adds one depth image to a volume, by equations 2 to 4.
void integrate(const DepthImage& image, const Pose& volume_from_camera,
               const VolumeOptions& options, Volume& volume);

}  // namespace sigmaslam
