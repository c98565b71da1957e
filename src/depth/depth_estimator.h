#pragma once

#include <memory>

#include "data/depth_image.h"
#include "data/frame.h"
#include "depth/depth_options.h"
#include "geometry/rig.h"

namespace sigmaslam {

class DepthSource;

/// Depth, its sigma and colour for each frame: from the rig's depth sensor if it has one, else from
/// its stereo pair.
class DepthEstimator {
 public:
  /// Throws InputError for a rig that it does not support.
  DepthEstimator(const Rig& rig, const DepthOptions& options);
  DepthEstimator(DepthEstimator&&) noexcept;
  DepthEstimator& operator=(DepthEstimator&&) noexcept;
  ~DepthEstimator();

  static bool supports(const Rig& rig);

  /// The result depends on this frame alone and owns its images. One call at a time.
  DepthImage estimate(const Frame& frame);

 private:
  std::unique_ptr<DepthSource> source_;
};

}  // namespace sigmaslam
