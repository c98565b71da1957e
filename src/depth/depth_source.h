#pragma once

#include <memory>

#include "data/depth_image.h"
#include "data/frame.h"
#include "depth/depth_options.h"
#include "geometry/rig.h"

namespace sigmaslam {

/// One way to get depth from a frame.
class DepthSource {
 public:
  virtual ~DepthSource() = default;
  virtual DepthImage estimate(const Frame& frame) = 0;
};

std::unique_ptr<DepthSource> make_stereo_depth(const Rig& rig, const DepthOptions& options);
std::unique_ptr<DepthSource> make_sensor_depth(const Rig& rig, int camera,
                                               const DepthOptions& options);

}  // namespace sigmaslam
