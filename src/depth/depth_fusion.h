#pragma once

#include "data/depth_image.h"

namespace sigmaslam {

/// Joins two depths of one view, at the size of `stereo`. Where they agree, each counts by its
/// inverse variance (equation 15). Where they do not, one of them is kept, with a larger sigma.
DepthImage fuse_depth(const DepthImage& stereo, const DepthImage& multi_view);

}  // namespace sigmaslam
