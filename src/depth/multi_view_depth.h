#pragma once

#include <memory>

#include "data/depth_image.h"
#include "data/frame.h"
#include "data/keyframe_record.h"
#include "depth/depth_options.h"
#include "geometry/rig.h"

namespace sigmaslam {

/// Depth from the motion of one camera: the left of the rig's stereo pair, in the same view as
/// DepthEstimator's with fewer pixels, or else the first. Poses are those of the stated body.
class MultiViewDepth {
 public:
  /// Throws InputError for a model or a device that will not do.
  MultiViewDepth(const Rig& rig, const DepthOptions& options);
  ~MultiViewDepth();

  /// Where the keyframes are now. Earlier frames move with them.
  void move_anchors(const KeyframePoses& anchors);

  /// The newest keyframe, whose landmarks become the prior. It works without any.
  void set_landmarks(const KeyframeRecord& keyframe, const Pose& world_from_keyframe);

  /// After tracking was lost, earlier poses say nothing of later ones.
  void forget();

  /// Frames come in order. The images are empty until the camera has moved far enough.
  DepthImage estimate(const Frame& frame, const Estimate& estimate);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sigmaslam
