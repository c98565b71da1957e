#pragma once

#include <optional>

#include "imu/imu_buffer.h"
#include "solver/pose_fit.h"
#include "window/window.h"

namespace sigmaslam {

/// Says where the rig will be at a frame: by the IMU, or at constant velocity without one.
class Predictor {
 public:
  explicit Predictor(const Rig& rig);

  /// False if the sample is left out (see ImuBuffer).
  bool add(const ImuSample& sample);

  /// False while a rig with an IMU has no sample from about that time.
  [[nodiscard]] bool has_imu_at(Stamp time) const;

  /// The first state of a piece: at rest where the rig was last, or at the origin; levelled by
  /// gravity, or else as it was last, or as if the first camera were level.
  [[nodiscard]] Keyframe first(Stamp time, const Mounting& mounting) const;

  struct Prediction {
    Keyframe keyframe;    // what the frame would be as one
    UncertainPose local;  // relative to the newest keyframe
  };
  [[nodiscard]] Prediction predict(Stamp time, const Window& window) const;

  /// Nothing before `time` will be asked for again.
  void forget_before(Stamp time);

  /// A frame's pose has been found, and then moved by `adjustment` along with the map.
  void correct(Stamp time, const Pose& world_from_imu, const Pose& adjusted);

  /// Brings the window's IMU terms up to date with its biases and with samples that came late.
  void refresh(Window& window);

  [[nodiscard]] Vec3 body_velocity() const { return body_twist_.head<3>(); }

 private:
  [[nodiscard]] Vec3 gyro_at(Stamp time) const;

  std::optional<ImuBuffer> imu_;
  Stamp last_time_ = 0;
  std::optional<Pose> last_pose_;
  Vec6 body_twist_ = Vec6::Zero();
};

}  // namespace sigmaslam
