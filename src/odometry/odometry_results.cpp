// The part of Odometry that reports what it has found.
#include "odometry/odometry.h"

namespace sigmaslam {
namespace {

Mat6 carry(const UncertainPose& from, const Pose& to) {
  const Mat6 transport = rigid_transport(to.translation() - from.world_from_imu.translation());
  return transport * from.covariance * transport.transpose();
}

/// Errors of the lens model are common to many points, so no number of them averages these away.
Mat6 model_floor() {
  Vec6 sigma;
  sigma << Vec3::Constant(5e-4), Vec3::Constant(2e-4);  // m, rad
  return sigma.cwiseAbs2().asDiagonal();
}

}  // namespace

/// What moves pulls the pose before it is noticed and whenever it slows, the more so the less else
/// there is to see. That stays in the map, so it adds up like a random walk.
void Odometry::allow_for_movers(double seconds) {
  constexpr double kShift = 0.15;  // m / sqrt(s), if everything moves
  constexpr double kTurn = 0.03;   // rad / sqrt(s)
  constexpr double kMuch = 0.25;
  const double share = piece_->moving_share();
  if (share == 0) return;
  if (share > kMuch) seconds_with_movers_ += seconds;
  const Pose here = piece_->window().newest().state.world_from_imu;
  Vec6 sigma;
  sigma << Vec3::Constant(kShift), Vec3::Constant(kTurn);
  piece_origin_ = {here, carry(piece_origin_, here)};
  piece_origin_.covariance.diagonal() += seconds * (share * share * sigma).cwiseAbs2();
}

BodyFrame Odometry::body() const {
  // A later piece starts from the best calibration so far, with a prior that does not know it.
  if (pieces_ - 1 != best_piece_) return best_body();
  return {rig_, mounting(), piece_->window().mounting_covariance()};
}

/// The window holds the first stated body still. Shifted so, the first body stays at the origin
/// instead, and a wrong calibration costs nothing until the rig turns, which is when it shows.
Pose Odometry::shifted_from_odom() const {
  const Pose stated_from_body = body().body_from_stated_body.inverse();
  return Pose::trans(-(first_rotation_ * stated_from_body.translation()));
}

Estimate Odometry::estimate(Stamp stamp, TrackingStatus status, const UncertainPose& pose) const {
  const Window& window = piece_->window();
  const BodyFrame frame = body();
  const Pose odom_from_body = pose.world_from_imu * mounting().imu_from_stated_body() *
                              frame.body_from_stated_body.inverse();
  const UncertainPose keyframe{window.newest().world_from_stated_body(mounting()),
                               window.body_covariance()};
  Mat6 covariance = model_floor() + carry(piece_origin_, odom_from_body) +
                    carry(keyframe, odom_from_body) + carry(pose, odom_from_body);
  const Mat3 turned = (odom_from_body.rotationMatrix() - first_rotation_.matrix()) *
                      mounting().imu_from_stated_body().rotationMatrix().transpose();
  covariance.topLeftCorner<3, 3>() += frame.trust_in_refined * turned *
                                      window.mounting_covariance().topLeftCorner<3, 3>() *
                                      turned.transpose();
  const Pose shift = shifted_from_odom();
  return {stamp,
          status,
          shift * odom_from_body,
          covariance,
          window.newest().id,
          shift * keyframe.world_from_imu,
          frame.body_from_stated_body,
          smooth_from_odom_ * odom_from_body};
}

KeyframePoses Odometry::keyframe_poses() const {
  KeyframePoses poses;
  for (const Keyframe& keyframe : piece_->window().keyframes()) {
    poses[keyframe.id] = keyframe.world_from_stated_body(mounting());
  }
  poses = history_.with_departed(std::move(poses));
  const Vec3 shift = shifted_from_odom().translation();
  for (auto& [id, pose] : poses) pose.translation() += shift;
  return poses;
}

std::vector<RetiredKeyframe> Odometry::take_retired() {
  // Those of a start that may yet fail wait.
  auto& retired = departures_.retired;
  const auto end = is_initialised_
                       ? retired.end()
                       : std::ranges::find(retired, pieces_ - 1, &RetiredKeyframe::piece);
  std::vector<RetiredKeyframe> taken(std::make_move_iterator(retired.begin()),
                                     std::make_move_iterator(end));
  retired.erase(retired.begin(), end);
  return taken;
}

std::vector<RetiredKeyframe> Odometry::recent_keyframes() const {
  return is_initialised_ ? piece_->window().recent() : std::vector<RetiredKeyframe>();
}

Trajectory Odometry::trajectory(const KeyframePoses& poses) const {
  Trajectory frames = history_.trajectory(poses);
  const Pose stated_body_from_body = best_body().body_from_stated_body.inverse();
  for (StampedPose& frame : frames) frame.world_from_body *= stated_body_from_body;
  return frames;
}

Rig Odometry::refined_rig() const { return rig_with(rig_, best_mounting_, best_body()); }

bool Odometry::has_replaced_calibration() const { return best_body().trust_in_refined > 0.5; }

void Odometry::adopt(const std::map<int, Mounting>& mountings) {
  if (mountings.contains(best_piece_)) best_mounting_ = mountings.at(best_piece_);
}

}  // namespace sigmaslam
