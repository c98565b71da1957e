#include "adjustment/adjustment.h"

#include <ceres/evaluation_callback.h>
#include <ceres/loss_function.h>
#include <ceres/manifold.h>
#include <ceres/normal_prior.h>
#include <ceres/problem.h>
#include <ceres/solver.h>

#include "adjustment/terms.h"
#include "solver/view_residual.h"

namespace sigmaslam {
namespace {

using adjustment::CameraNode;
using adjustment::PointNode;
using adjustment::StateNode;

// An accelerometer's errors of scale and alignment last, so a whole run does not average them away
// as it would noise. Where the cameras see the scale too, they must not be outvoted.
constexpr double kAccelDoubt = 4;

ceres::NormalPrior* pose_prior(double shift_sigma, double turn_sigma, const Vec6& mean) {
  Vec6 weights;
  weights << Vec3::Constant(1 / shift_sigma), Vec3::Constant(1 / turn_sigma);
  return new ceres::NormalPrior(Mat6(weights.asDiagonal()), mean);
}

/// Ceres orders blocks by address, so each kind lies in one array: then every run sums alike.
class Adjustment : public ceres::EvaluationCallback {
 public:
  Adjustment(const Rig& rig, const Archive& archive, const KeyframePoses& poses,
             Refinement refinement)
      : archive_(archive),
        mountings_(archive.mountings),
        accel_doubt_(sees_scale(rig) ? kAccelDoubt : 1),
        problem_(problem_options()) {
    add_imu_corrections(refinement == Refinement::kImuToo);
    add_cameras(Mounting(rig), refinement != Refinement::kNothing);
    add_states(poses);
    add_sightings(poses);
    add_links(rig.imu.has_value());
    add_constraints();
  }

  bool solve() {
    ceres::Solver::Options options;
    options.linear_solver_type = ceres::SPARSE_SCHUR;
    options.linear_solver_ordering = ordering_;
    options.max_num_iterations = 8;
    options.function_tolerance = 1e-3;
    options.initial_trust_region_radius =
        1e10;  // the start is close; damping would only stall drift
    options.logging_type = ceres::SILENT;
    ceres::Solver::Summary summary;
    ceres::Solve(options, &problem_, &summary);
    return summary.IsSolutionUsable();
  }

  void read_poses(KeyframePoses& poses) {
    PrepareForEvaluation(false, true);
    for (const StateNode& node : states_) {
      poses[node.now.id] = node.now.world_from_stated_body(*node.mounting);
    }
  }

  void read_mountings(std::map<int, Mounting>& mountings) const {
    mountings = mountings_;
    for (auto& [piece, mounting] : mountings) {
      const Pose true_imu_from_imu = perturb(Pose(), imu_corrections_[piece]).inverse();
      for (Pose& camera : mounting.imu_from_cameras) camera = true_imu_from_imu * camera;
    }
  }

  void PrepareForEvaluation(bool /*evaluate_jacobians*/, bool is_new_point) override {
    if (!is_new_point) return;
    for (const CameraNode& node : cameras_) node.update();
    for (StateNode& node : states_) node.update();
    for (PointNode& node : points_) node.update();
  }

 private:
  ceres::Problem::Options problem_options() {
    ceres::Problem::Options options;
    options.evaluation_callback = this;
    options.loss_function_ownership = ceres::DO_NOT_TAKE_OWNERSHIP;
    return options;
  }

  /// Takes what was recorded with a keyframe to where that keyframe is now.
  [[nodiscard]] Pose correction(KeyframeId id, const KeyframePoses& poses) const {
    return poses.at(id) * archive_.keyframes.at(id).world_from_stated_body.inverse();
  }

  void add_imu_corrections(bool refines_calibration) {
    constexpr double kShift = 0.03;  // m: the window's tighter prior has held the cameras back
    constexpr double kTurn = 0.02;   // rad
    imu_corrections_.resize(archive_.mountings.rbegin()->first + 1, Vec6::Zero());
    for (Vec6& correction : imu_corrections_) {
      add_block(correction.data(), 6, 2);  // a group of their own, as they lie in another array
      problem_.AddResidualBlock(pose_prior(kShift, kTurn, Vec6::Zero()), nullptr,
                                correction.data());
      if (!refines_calibration) problem_.SetParameterBlockConstant(correction.data());
    }
  }

  /// The first camera stays where it is, as the stated body rides on it.
  void add_cameras(const Mounting& stated, bool refines) {
    cameras_.reserve(mountings_.size() * stated.cameras.size());
    for (auto& [piece, mounting] : mountings_) {
      std::vector<Pose>& cameras = mounting.imu_from_cameras;
      for (std::size_t i = 0; i < cameras.size(); ++i) {
        double* step = cameras_.emplace_back(cameras[i], Vec6::Zero(), &cameras[i]).step.data();
        if (i == 0) cameras_of_[&mounting] = &cameras_.back();
        const Pose as_stated =
            cameras[0] * stated.imu_from_cameras[0].inverse() * stated.imu_from_cameras[i];
        add_block(step, 6, 3);
        problem_.AddResidualBlock(
            pose_prior(kCameraShiftSigma, kCameraTurnSigma, difference(as_stated, cameras[i])),
            nullptr, step);
        if (i == 0 || !refines) problem_.SetParameterBlockConstant(step);
      }
    }
  }

  void add_states(const KeyframePoses& poses) {
    const int terms_before = problem_.NumResidualBlocks();
    states_.reserve(archive_.keyframes.size());
    for (const auto& [id, entry] : archive_.keyframes) {
      StateNode& node = states_.emplace_back(entry.keyframe, &mountings_.at(entry.piece));
      NavState& state = node.start.state;
      const Pose move = poses.at(id) * node.start.world_from_stated_body(*node.mounting).inverse();
      state.world_from_imu = move * state.world_from_imu;
      state.velocity = move.so3() * state.velocity;
      node.start.pivot = state.world_from_imu.translation();
      add_block(node.pose(), 6, 1);
      const auto before = state_of_.find(id - 1);
      if (entry.keyframe.motion && before != state_of_.end()) {
        add_imu_term(*before->second, node, imu_corrections_[entry.piece]);
      }
      state_of_[id] = &node;
    }
    if (problem_.NumResidualBlocks() == terms_before) {
      problem_.SetParameterBlockConstant(states_[0].pose());
    } else {
      problem_.SetManifold(states_[0].pose(), new ceres::SubsetManifold(6, {0, 1, 2, 5}));
    }
  }

  void add_imu_term(StateNode& from, StateNode& to, Vec6& correction) {
    if (!problem_.HasParameterBlock(from.motion())) {
      // Until the rig turns, only this prior tells the accelerometer's bias from a tilt.
      Mat<3, 9> weights = Mat<3, 9>::Zero();
      weights.rightCols<3>() = Mat3::Identity() / kAccelBiasSigma;
      Mat<9, 1> mean = Mat<9, 1>::Zero();
      mean.tail<3>() = -from.start.state.accel_bias;
      add_block(from.motion(), 9, 1);
      problem_.AddResidualBlock(new ceres::NormalPrior(weights, mean), nullptr, from.motion());
    }
    add_block(to.motion(), 9, 1);
    problem_.AddResidualBlock(new adjustment::ImuTerm(from, to, accel_doubt_), nullptr, from.pose(),
                              from.motion(), to.pose(), to.motion(), correction.data());
  }

  void add_sightings(const KeyframePoses& poses) {
    std::map<LandmarkId, std::vector<std::pair<StateNode*, const Measurement*>>> tracks;
    for (const auto& [id, entry] : archive_.keyframes) {
      for (const Sighting& sighting : entry.sightings) {
        tracks[sighting.landmark].emplace_back(state_of_.at(id), &sighting.measurement);
      }
    }
    points_.reserve(tracks.size());
    for (const auto& [id, track] : tracks) {
      const auto recorded = archive_.landmarks.find(id);
      if (recorded == archive_.landmarks.end() || track.front().first == track.back().first)
        continue;
      const Pose move = correction(recorded->second.keyframe, poses);
      const RayPoint& point = recorded->second.point;
      PointNode& node = points_.emplace_back(RayPoint{
          move * point.origin, move.rotationMatrix() * point.axes, point.inverse_distance});
      add_block(node.step.data(), 3, 0);
      for (const auto& [state, measurement] : track) {
        CameraNode& camera = cameras_of_.at(state->mounting)[measurement->camera];
        problem_.AddResidualBlock(new adjustment::ViewTerm(node, *state, *measurement), &cauchy_,
                                  node.step.data(), state->pose(), camera.step.data());
      }
    }
  }

  void add_links(bool inertial) {
    // A link repeats what other terms know, so it only holds together what nothing else does. But
    // without an IMU it is the pictures' alone, and stands in for a redundant keyframe's sightings.
    constexpr double kStandIn = 3;
    constexpr double kLastResort = 50;
    for (const KeyframeLink& link : archive_.links) {
      const auto parent = state_of_.find(link.parent);
      const auto keyframe = state_of_.find(link.keyframe);
      if (parent == state_of_.end() || keyframe == state_of_.end()) continue;
      problem_.AddResidualBlock(
          new adjustment::LinkTerm(*parent->second, *keyframe->second, link,
                                   link.was_redundant && !inertial ? kStandIn : kLastResort),
          &cauchy_, parent->second->pose(), keyframe->second->pose());
    }
  }

  void add_constraints() {
    for (const Constraint& constraint : archive_.constraints) {
      const auto anchor = state_of_.find(constraint.anchor);
      const auto keyframe = state_of_.find(constraint.keyframe);
      if (anchor == state_of_.end() || keyframe == state_of_.end() || anchor == keyframe) continue;
      problem_.AddResidualBlock(
          new adjustment::LinkTerm(*anchor->second, *keyframe->second, constraint),
          &constraint_loss_, anchor->second->pose(), keyframe->second->pose());
    }
  }

  void add_block(double* values, int size, int elimination_group) {
    problem_.AddParameterBlock(values, size);
    ordering_->AddElementToGroup(values, elimination_group);
  }

  const Archive& archive_;
  std::map<int, Mounting> mountings_;
  double accel_doubt_;
  std::vector<CameraNode> cameras_;
  std::map<const Mounting*, CameraNode*> cameras_of_;
  std::vector<StateNode> states_;
  std::vector<Vec6> imu_corrections_;  // by piece
  std::vector<PointNode> points_;
  std::map<KeyframeId, StateNode*> state_of_;
  ceres::CauchyLoss cauchy_{kCauchyScale};
  ceres::CauchyLoss constraint_loss_{Constraint::kCauchyScale};
  std::shared_ptr<ceres::ParameterBlockOrdering> ordering_ =
      std::make_shared<ceres::ParameterBlockOrdering>();
  ceres::Problem problem_;
};

}  // namespace

KeyframePoses adjust(const Rig& rig, Archive& archive, KeyframePoses poses, Refinement refinement) {
  if (archive.keyframes.size() < 2) return poses;
  Adjustment adjustment(rig, archive, poses, refinement);
  if (!adjustment.solve()) return poses;
  adjustment.read_poses(poses);
  adjustment.read_mountings(archive.mountings);
  return poses;
}

}  // namespace sigmaslam
