#pragma once

#include <optional>
#include <vector>

#include "data/frame.h"
#include "data/imu_sample.h"
#include "data/trajectory.h"
#include "geometry/rig.h"
#include "sim/imager.h"
#include "sim/motion.h"

namespace sigmaslam {

struct TrueState {
  Pose world_from_body;
  Vec3 velocity = Vec3::Zero();   // of the body's origin, in the world frame
  Vec3 gyro_bias = Vec3::Zero();  // what the IMU adds to the truth; zero without one
  Vec3 accel_bias = Vec3::Zero();
};

struct SimulatedFrame {
  Frame frame;                        // with detections
  std::vector<cv::Mat1f> true_depth;  // for each camera, m along its axis; 0 where it has none
};

/// A rig that moves through furnished rooms, and the truth about both. The same options give the
/// same bytes. Every method may be called from any thread, in any order.
class Simulation {
 public:
  /// `rig` takes the place of the built-in one that the options name. Its time offset is not used.
  explicit Simulation(const SimOptions& options, const std::optional<Rig>& rig = std::nullopt);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  [[nodiscard]] const SimOptions& options() const { return options_; }

  /// The rig as it is.
  [[nodiscard]] const Rig& rig() const { return rig_; }

  /// The rig as its calibration states it, with the errors that the options ask for.
  [[nodiscard]] const Rig& stated_rig() const { return stated_rig_; }

  /// As recorded: each picture was taken at its stamp plus rig().time_offset.
  [[nodiscard]] const std::vector<Stamp>& frame_stamps() const { return frame_stamps_; }

  /// They start before the first picture and end after the last. Empty without an IMU.
  [[nodiscard]] const std::vector<ImuSample>& imu_samples() const { return imu_samples_; }

  /// `index` counts in frame_stamps().
  [[nodiscard]] SimulatedFrame render(std::size_t index) const;

  /// `stamp` is on the IMU's clock.
  [[nodiscard]] TrueState state_at(Stamp stamp) const;

  /// The true poses on the IMU's clock, at its rate and at each picture.
  [[nodiscard]] Trajectory trajectory() const;

  [[nodiscard]] Mesh surface() const { return scene_.surface(); }
  [[nodiscard]] const std::vector<TrueObject>& objects() const { return scene_.objects; }

 private:
  void simulate_imu();
  [[nodiscard]] sim::Shot shot(const RigCamera& camera, double time) const;

  SimOptions options_;
  Rig rig_;
  Rig stated_rig_;
  sim::Scene scene_;
  sim::Tracer tracer_;
  sim::Motion motion_;
  Pose platform_from_body_;  // the platform has its origin at the IMU
  std::vector<sim::Imager> imagers_;
  std::vector<Stamp> frame_stamps_;
  std::vector<Stamp> ticks_;  // the IMU's, also those in a gap
  std::vector<Vec6> biases_;  // at each tick: gyroscope, then accelerometer
  std::vector<ImuSample> imu_samples_;
};

}  // namespace sigmaslam
