#include "window/priors.h"

#include <numeric>

namespace sigmaslam {
namespace {

constexpr double kHeld = 1e-5;  // m, rad or s

std::vector<int> indices_of(std::initializer_list<int> firsts, int count) {
  std::vector<int> indices;
  for (const int first : firsts) {
    for (int i = 0; i < count; ++i) indices.push_back(first + i);
  }
  return indices;
}

Mat6 pose_covariance(double position_sigma, double rotation_sigma) {
  Vec6 sigma;
  sigma << Vec3::Constant(position_sigma), Vec3::Constant(rotation_sigma);
  return sigma.cwiseAbs2().asDiagonal();
}

void add_zero_mean(int first, const Eigen::MatrixXd& covariance, Quadratic& cost) {
  const auto size = covariance.rows();
  cost.add(indices_of({first}, static_cast<int>(size)), Eigen::MatrixXd::Identity(size, size),
           Eigen::VectorXd::Zero(size), covariance);
}

}  // namespace

void add_calibration_prior(const Mounting& mounting, bool refine, bool inertial, Quadratic& cost) {
  // Cameras are calibrated against each other far better than against the IMU.
  const bool to_imu = refine && inertial;
  const Mat6 together = to_imu ? pose_covariance(0.01, 0.02) : Mat6::Zero();
  const Mat6 apart =
      refine ? pose_covariance(kCameraShiftSigma, kCameraTurnSigma) : pose_covariance(kHeld, kHeld);
  const double time_sigma = to_imu ? 0.02 : kHeld;  // s

  const int cameras = static_cast<int>(mounting.cameras.size());
  Eigen::MatrixXd covariance = Eigen::MatrixXd::Zero(camera_index(cameras), camera_index(cameras));
  covariance(kTimeOffsetIndex, kTimeOffsetIndex) = time_sigma * time_sigma;
  for (int a = 0; a < cameras; ++a) {
    for (int b = 0; b < cameras; ++b) {
      auto block = covariance.block<6, 6>(camera_index(a), camera_index(b));
      block = mounting.carried(a) * together * mounting.carried(b).transpose();
      if (a == b) block += a == 0 ? pose_covariance(kHeld, kHeld) : apart;
    }
  }
  add_zero_mean(0, covariance, cost);
}

void add_first_keyframe_prior(const Keyframe& first, const Mounting& mounting, bool inertial,
                              Quadratic& cost) {
  constexpr double kTilt = 0.3;       // rad: the first reading holds the motion as well as gravity
  constexpr double kSpeed = 3;        // m / s
  constexpr double kGyroBias = 0.05;  // rad / s
  Mat6 gauge = pose_covariance(kHeld, kHeld);
  if (inertial) {
    gauge(3, 3) = gauge(4, 4) = kTilt * kTilt;
    Mat<9, 1> sigma;
    sigma << Vec3::Constant(kSpeed), Vec3::Constant(kGyroBias), Vec3::Constant(kAccelBiasSigma);
    add_zero_mean(first.index + NavState::kVelocity, Mat<9, 9>(sigma.cwiseAbs2().asDiagonal()),
                  cost);
  }
  cost.add(indices_of({0}, cost.size()),
           first.stated_body_jacobian(mounting, first.index, cost.size()), Vec6::Zero(), gauge);
}

void add_stillness(const Keyframe& keyframe, Quadratic& cost) {
  constexpr double kSigma = 0.03;  // m / s
  cost.add(indices_of({keyframe.index + NavState::kVelocity}, 3), Mat3::Identity(),
           keyframe.state.velocity, kSigma * kSigma * Mat3::Identity());
}

void add_imu_term(const Keyframe& from, const Keyframe& to, Quadratic& cost) {
  const Preintegration::Residual term = to.motion->residual(from.state, to.state);
  Eigen::MatrixXd jacobian(15, 30);
  jacobian << term.by_from.lazyProduct(from.delta_by_step()),
      term.by_to.lazyProduct(to.delta_by_step());
  cost.add(indices_of({from.index, to.index}, 15), jacobian, term.error, to.motion->covariance());
}

void add_constraint(const Constraint& constraint, const Keyframe& anchor, const Keyframe& keyframe,
                    const Mounting& mounting, Quadratic& cost) {
  const RelativePose relative(anchor, keyframe, mounting, mounting);
  const Mat6 whitener = constraint.whitener();
  const Vec6 error =
      whitener * difference(relative.parent_from_keyframe, constraint.anchor_from_keyframe);
  // The stated body rides on the first camera, so its mounting and the time offset take part.
  constexpr int kAnchor = camera_index(1);
  constexpr int kSize = kAnchor + 12;
  const Pose world_from_anchor = anchor.world_from_stated_body(mounting);
  const Mat6 lever =
      rigid_transport(world_from_anchor.so3() * relative.parent_from_keyframe.translation());
  const Eigen::MatrixXd jacobian = whitener * turning(world_from_anchor.so3().inverse()) *
                                   (keyframe.stated_body_jacobian(mounting, kAnchor + 6, kSize) -
                                    lever * anchor.stated_body_jacobian(mounting, kAnchor, kSize));
  std::vector<int> indices = indices_of({camera_index(0), anchor.index, keyframe.index}, 6);
  indices.insert(indices.begin(), kTimeOffsetIndex);
  cost.add(indices, jacobian, error,
           (1 + error.squaredNorm() / std::pow(Constraint::kCauchyScale, 2)) * Mat6::Identity());
}

void add_loose_tie(const Keyframe& from, const Keyframe& to, Quadratic& cost) {
  Eigen::MatrixXd jacobian(6, 12);
  jacobian << -rigid_transport(to.pivot - from.pivot), Mat6::Identity();
  cost.add(indices_of({from.index, to.index}, 6), jacobian, Vec6::Zero(), pose_covariance(1, 1));
}

}  // namespace sigmaslam
