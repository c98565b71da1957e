#include "depth/depth_estimator.h"

#include <algorithm>

#include "base/error.h"
#include "depth/depth_source.h"

namespace sigmaslam {

DepthEstimator::DepthEstimator(const Rig& rig, const DepthOptions& options) {
  if (!supports(rig)) throw InputError("depth needs a stereo pair or a depth sensor");
  const auto sensor = std::ranges::find_if(rig.cameras, &RigCamera::has_depth);
  source_ = sensor == rig.cameras.end()
                ? make_stereo_depth(rig, options)
                : make_sensor_depth(rig, static_cast<int>(sensor - rig.cameras.begin()), options);
}

DepthEstimator::DepthEstimator(DepthEstimator&&) noexcept = default;
DepthEstimator& DepthEstimator::operator=(DepthEstimator&&) noexcept = default;
DepthEstimator::~DepthEstimator() = default;

bool DepthEstimator::supports(const Rig& rig) {
  return std::ranges::any_of(rig.cameras, &RigCamera::has_depth) || find_stereo_pair(rig);
}

DepthImage DepthEstimator::estimate(const Frame& frame) { return source_->estimate(frame); }

}  // namespace sigmaslam
