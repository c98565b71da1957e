#pragma once

#include <array>

#include "geometry/pose.h"
#include "sim/sim_options.h"

namespace sigmaslam::sim {

/// Where a frame is, with exact derivatives. The vectors are along the world's axes.
struct Kinematics {
  Pose world_from_frame;
  Vec3 velocity = Vec3::Zero();
  Vec3 acceleration = Vec3::Zero();
  Vec3 angular_velocity = Vec3::Zero();

  /// The velocity of a point that is fixed to the frame, given in the world.
  [[nodiscard]] Vec3 velocity_of(const Vec3& point) const {
    return velocity + angular_velocity.cross(point - world_from_frame.translation());
  }
};

/// Laps round a room's middle, of a platform with x forward and z up. Acceleration is continuous.
class Motion {
 public:
  Motion(const SimOptions& options, double room_pitch);

  /// `time` is in seconds from the first frame, and may lie outside the recording.
  [[nodiscard]] Kinematics at(double time) const;

  struct Wave {
    double amplitude = 0;
    double frequency = 0;  // rad / s
    double phase = 0;
  };
  using Sway = std::array<Wave, 3>;

 private:
  SimOptions options_;
  double room_pitch_;
  double start_ = 0;             // along the path, m
  std::array<Sway, 6> sways_{};  // along the path, outwards, up, yaw, pitch, roll
};

}  // namespace sigmaslam::sim
