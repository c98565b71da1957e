#include "eval/trajectory_error.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <numeric>

#include "base/error.h"

namespace sigmaslam {
namespace {

constexpr std::size_t kMinPairsToAlign = 3;

/// `trajectory` must not be empty.
const StampedPose& nearest_pose(const Trajectory& trajectory, Stamp stamp) {
  const auto after = std::ranges::lower_bound(trajectory, stamp, {}, &StampedPose::stamp);
  if (after == trajectory.begin()) return *after;
  if (after == trajectory.end()) return after[-1];
  return stamp - after[-1].stamp <= after->stamp - stamp ? after[-1] : *after;
}

void add_error(const Pose& estimate, const Pose& truth, PoseErrors& errors) {
  const Vec6 delta = difference(estimate, truth);
  errors.position.push_back(delta.head<3>().norm());
  errors.rotation.push_back(delta.tail<3>().norm());
}

int hilti_points(double error) {
  if (error < 0.01) return 10;
  if (error < 0.03) return 6;
  if (error < 0.06) return 3;
  return error < 0.10 ? 1 : 0;
}

}  // namespace

std::vector<PosePair> match_poses(const Trajectory& estimate, const Trajectory& truth,
                                  Stamp max_difference) {
  const bool follow_estimate = estimate.size() <= truth.size();
  std::vector<PosePair> pairs;
  for (const StampedPose& pose : follow_estimate ? estimate : truth) {
    const StampedPose& other = nearest_pose(follow_estimate ? truth : estimate, pose.stamp);
    if (std::abs(other.stamp - pose.stamp) > max_difference) continue;
    pairs.push_back({.stamp = pose.stamp,
                     .estimate = (follow_estimate ? pose : other).world_from_body,
                     .truth = (follow_estimate ? other : pose).world_from_body});
  }
  return pairs;
}

double align_estimates(std::vector<PosePair>& pairs, Alignment alignment) {
  if (alignment == Alignment::kNone) return 1;
  if (pairs.size() < kMinPairsToAlign) {
    throw InputError(fmt::format("an alignment needs {} poses that have a truth, and there are {}",
                                 kMinPairsToAlign, pairs.size()));
  }
  const auto count = static_cast<Eigen::Index>(pairs.size());
  Eigen::Matrix3Xd from(3, count);
  Eigen::Matrix3Xd to(3, count);
  for (Eigen::Index i = 0; i < count; ++i) {
    from.col(i) = pairs[i].estimate.translation();
    to.col(i) = pairs[i].truth.translation();
  }
  const Mat<4, 4> transform = Eigen::umeyama(from, to, alignment == Alignment::kSimilarity);
  const double scale = transform.col(0).norm();
  if (!std::isfinite(scale) || scale == 0) {
    throw InputError("a trajectory that stays in one place has no scale; align it rigidly");
  }
  const Pose truth_from_estimate(Eigen::Quaterniond(Mat3(transform.topLeftCorner<3, 3>() / scale)),
                                 transform.topRightCorner<3, 1>());
  for (PosePair& pair : pairs) {
    pair.estimate.translation() *= scale;
    pair.estimate = truth_from_estimate * pair.estimate;
  }
  return scale;
}

PoseErrors absolute_errors(const std::vector<PosePair>& pairs) {
  PoseErrors errors;
  for (const PosePair& pair : pairs) add_error(pair.estimate, pair.truth, errors);
  return errors;
}

PoseErrors relative_errors(const std::vector<PosePair>& pairs, std::size_t delta) {
  PoseErrors errors;
  for (std::size_t i = 0; i + delta < pairs.size(); ++i) {
    add_error(pairs[i].estimate.inverse() * pairs[i + delta].estimate,
              pairs[i].truth.inverse() * pairs[i + delta].truth, errors);
  }
  return errors;
}

ErrorStatistics error_statistics(std::vector<double> errors) {
  std::ranges::sort(errors);
  const auto count = static_cast<double>(errors.size());
  const double squares = std::inner_product(errors.begin(), errors.end(), errors.begin(), 0.0);
  return {.rmse = std::sqrt(squares / count),
          .mean = std::accumulate(errors.begin(), errors.end(), 0.0) / count,
          .median = (errors[(errors.size() - 1) / 2] + errors[errors.size() / 2]) / 2,
          .max = errors.back()};
}

double hilti_score(Trajectory world_from_imu, const Trajectory& control_points) {
  const Pose imu_from_tip = Pose::trans(0.059, -0.00855, 0.1964);
  for (StampedPose& pose : world_from_imu) pose.world_from_body *= imu_from_tip;
  // The device rests on each point for some seconds, hence the challenge's wide window.
  std::vector<PosePair> pairs = match_poses(world_from_imu, control_points, 2 * kSecond);
  if (pairs.size() < kMinPairsToAlign) return 0;
  align_estimates(pairs, Alignment::kRigid);
  int points = 0;
  for (const double error : absolute_errors(pairs).position) points += hilti_points(error);
  return 10.0 * points / static_cast<double>(control_points.size());
}

}  // namespace sigmaslam
