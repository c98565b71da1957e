#pragma once

#include <optional>
#include <vector>

#include "data/estimate.h"
#include "imu/preintegration.h"
#include "solver/mounting.h"

namespace sigmaslam {

/// The window's variables start with the time offset, then each camera's pose on the IMU.
constexpr int kTimeOffsetIndex = 0;
constexpr int camera_index(int camera) { return 1 + 6 * camera; }

constexpr double kAccelBiasSigma = 0.1;  // m / s^2, before anything is known

/// A keyframe's variables are invariant coordinates: a turn about `pivot` that takes position and
/// velocity with it, plus a shift. In these, moving the whole world about gravity is the same step
/// at every estimate, so terms linearised at different times agree on what cannot be observed, and
/// marginalisation invents no knowledge of position or yaw (Huai et al., AAAI 2021).
struct Keyframe {
  /// One camera when it took its picture, with its pose's Jacobian for this keyframe's pose (6),
  /// the camera's mounting (6) and the time offset (1).
  struct View {
    Viewpoint viewpoint;
    Mat<6, 13> chain;
  };

  KeyframeId id = 0;
  Stamp time = 0;          // of the state, on the IMU's clock
  double time_offset = 0;  // s, what `time` assumes
  NavState state;
  Vec3 gyro = Vec3::Zero();              // the reading at `time`
  std::optional<Preintegration> motion;  // from the keyframe before

  double motion_doubt = 1;  // the factor on its covariance
  bool is_still = false;    // its pictures have not moved since then

  bool recent = true;    // else only its pose is left, to hold the map
  int index = 0;         // of its first variable
  int factor_index = 0;  // the same, when the window was last factorised
  Vec3 pivot = Vec3::Zero();
  Vec6 moved = Vec6::Zero();  // the sum of its pose's steps
  std::vector<View> views;

  /// The delta of perturb() for a step of the variables.
  [[nodiscard]] Mat15 delta_by_step() const;

  void apply(const Vec15& step);

  /// Where the IMU was when the pictures were taken, by the mounting's time offset.
  [[nodiscard]] Pose pose_at_exposure(const Mounting& mounting) const;

  [[nodiscard]] Pose world_from_stated_body(const Mounting& mounting) const {
    return pose_at_exposure(mounting) * mounting.imu_from_stated_body();
  }

  void update_views(const Mounting& mounting);

  /// The Jacobian of the stated body's delta, for the first `size` variables with its own at `at`.
  [[nodiscard]] Eigen::MatrixXd stated_body_jacobian(const Mounting& mounting, int at,
                                                     int size) const;

 private:
  [[nodiscard]] Vec6 twist() const;
};

/// One keyframe's stated body as seen from another's, with the Jacobians of its delta.
struct RelativePose {
  RelativePose(const Keyframe& parent, const Keyframe& keyframe, const Mounting& parents_mounting,
               const Mounting& mounting);

  Pose parent_from_keyframe;
  Mat6 by_parent;
  Mat6 by_keyframe;
};

}  // namespace sigmaslam
