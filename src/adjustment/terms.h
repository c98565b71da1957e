#pragma once

#include <ceres/sized_cost_function.h>

#include "data/constraint.h"
#include "data/landmark.h"
#include "window/keyframe.h"

/// The window's residuals, for Ceres. Its parameters are steps from where the adjustment began;
/// terms read the estimates that those steps give, which are worked out once for all of them.
namespace sigmaslam::adjustment {

struct StateNode {
  Keyframe start;
  const Mounting* mounting = nullptr;
  Vec15 step = Vec15::Zero();
  Keyframe now;

  double* pose() { return step.data(); }
  double* motion() { return step.data() + 6; }
  void update();
};

struct PointNode {
  RayPoint start;
  Vec3 step = Vec3::Zero();
  RayPoint now;

  void update() { now = perturb(start, step); }
};

struct CameraNode {
  Pose start;
  Vec6 step = Vec6::Zero();
  Pose* now = nullptr;  // in a mounting

  void update() const { *now = perturb(start, step); }
};

/// Over the point, the pose, and the camera's place on the IMU.
class ViewTerm : public ceres::SizedCostFunction<2, 3, 6, 6> {
 public:
  ViewTerm(const PointNode& point, const StateNode& state, const Measurement& measurement)
      : point_(point), state_(state), measurement_(measurement) {}
  bool Evaluate(const double* const* parameters, double* residuals,
                double** jacobians) const override;

 private:
  const PointNode& point_;
  const StateNode& state_;
  const Measurement& measurement_;
};

/// The last parameter is the delta from the IMU's frame, as the mounting has it, to the true one.
class ImuTerm : public ceres::SizedCostFunction<15, 6, 9, 6, 9, 6> {
 public:
  /// `accel_doubt` multiplies the sigma of what the accelerometer measured.
  ImuTerm(const StateNode& from, const StateNode& to, double accel_doubt = 1);
  bool Evaluate(const double* const* parameters, double* residuals,
                double** jacobians) const override;

 private:
  const StateNode& from_;
  const StateNode& to_;
  Mat15 whitener_;
};

/// The relative-pose term of equation 5, over the parent and then the keyframe.
class LinkTerm : public ceres::SizedCostFunction<6, 6, 6> {
 public:
  LinkTerm(const StateNode& parent, const StateNode& keyframe, const KeyframeLink& link,
           double sigma_factor);
  LinkTerm(const StateNode& anchor, const StateNode& keyframe, const Constraint& constraint);
  bool Evaluate(const double* const* parameters, double* residuals,
                double** jacobians) const override;

 private:
  const StateNode& parent_;
  const StateNode& keyframe_;
  Pose parent_from_keyframe_;
  Mat6 whitener_;
};

}  // namespace sigmaslam::adjustment
