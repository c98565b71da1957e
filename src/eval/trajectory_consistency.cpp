#include "eval/trajectory_consistency.h"

#include <Eigen/Cholesky>

#include "io/table_reader.h"

namespace sigmaslam {
namespace {

constexpr Stamp kMaxTruthGap = 100 * kMillisecond;

/// Nothing for a singular covariance.
template <int Size>
std::optional<double> nees(const Mat<Size, 1>& error, const Mat<Size, Size>& covariance) {
  constexpr double kMinPivotRatio = 1e-12;
  const Eigen::LDLT<Mat<Size, Size>> factor(covariance);
  const Mat<Size, 1> pivots = factor.vectorD();
  if (pivots.minCoeff() <= kMinPivotRatio * pivots.maxCoeff()) return std::nullopt;
  return error.dot(factor.solve(error));
}

/// A gauge may be held by a tight prior, so the test is relative to the yaw's variance.
bool leaves_tilt_free(const Mat6& first) {
  constexpr double kMinVarianceRatio = 2;
  return std::min(first(3, 3), first(4, 4)) > kMinVarianceRatio * first(5, 5);
}

Pose estimate_from_truth(const Pose& estimate, const Pose& truth, bool yaw_only) {
  Rotation turn = estimate.so3() * truth.so3().inverse();
  if (yaw_only) {
    const Eigen::Quaterniond q = turn.unit_quaternion();
    turn = Rotation::rotZ(2 * std::atan2(q.z(), q.w()));
  }
  return {turn, estimate.translation() - turn * truth.translation()};
}

/// The means of the NEES under one alignment, and of the error of rotation.
std::pair<PoseConsistency, Vec3> score(const Trajectory& estimate,
                                       const std::vector<Mat6>& covariances,
                                       const Trajectory& truth, const Pose& alignment) {
  PoseConsistency result;
  Vec3 turn = Vec3::Zero();
  for (std::size_t i = 1; i < estimate.size(); ++i) {
    const std::optional<Pose> true_pose = pose_at(truth, estimate[i].stamp, kMaxTruthGap);
    if (!true_pose) continue;
    const Vec6 error = difference(alignment * *true_pose, estimate[i].world_from_body);
    const std::optional<double> whole = nees<6>(error, covariances[i]);
    if (!whole) continue;
    ++result.poses;
    turn += error.tail<3>();
    result.nees += *whole;
    result.position_nees += *nees<3>(error.head<3>(), covariances[i].topLeftCorner<3, 3>());
    result.rotation_nees += *nees<3>(error.tail<3>(), covariances[i].bottomRightCorner<3, 3>());
  }
  if (result.poses == 0) throw InputError("no pose has both a truth and a regular covariance");
  for (double* sum : {&result.nees, &result.position_nees, &result.rotation_nees}) {
    *sum /= static_cast<double>(result.poses);
  }
  return {result, turn / static_cast<double>(result.poses)};
}

}  // namespace

PoseConsistency pose_consistency(const Trajectory& estimate, const std::vector<Mat6>& covariances,
                                 const Trajectory& truth) {
  const std::optional<Pose> first =
      estimate.empty() ? std::nullopt : pose_at(truth, estimate[0].stamp, kMaxTruthGap);
  if (!first) throw InputError("the NEES needs a truth for the first pose, which sets the gauge");
  const bool yaw_gauge = leaves_tilt_free(covariances[0]);
  const Pose alignment = estimate_from_truth(estimate[0].world_from_body, *first, yaw_gauge);
  auto [result, turn] = score(estimate, covariances, truth, alignment);
  result.yaw_gauge = yaw_gauge;
  if (!yaw_gauge) return result;

  turn.z() = 0;
  const Rotation levelled = Rotation::exp(-turn) * alignment.so3();
  const Vec3 shift = estimate[0].world_from_body.translation() - levelled * first->translation();
  result.tilt = turn.norm();
  result.levelled_nees = score(estimate, covariances, truth, {levelled, shift}).first.nees;
  return result;
}

std::vector<Mat6> read_covariances(const std::filesystem::path& file, const Trajectory& estimate) {
  constexpr std::string_view kAdvice = "covariance.csv belongs with trajectory_causal.tum";
  std::vector<Mat6> covariances;
  for (TableReader table(file); table.next_data();) {
    const std::optional<Stamp> stamp = parse_seconds(table.fields()[0]);
    if (table.fields().size() != 37 || !stamp) throw table.error("expected seconds and 36 numbers");
    if (covariances.size() == estimate.size() ||
        std::abs(*stamp - estimate[covariances.size()].stamp) > kMillisecond) {
      throw table.error(fmt::format("the stamp is not that of the estimate's pose; {}", kAdvice));
    }
    Mat6& covariance = covariances.emplace_back();
    for (int i = 0; i < 36; ++i) {
      const std::optional<double> value = table.number(i + 1);
      if (!value) throw table.error(fmt::format("field {} is not a finite number", i + 2));
      covariance(i / 6, i % 6) = *value;
    }
  }
  if (covariances.size() != estimate.size()) {
    throw InputError(file, fmt::format("{} rows for {} poses; {}", covariances.size(),
                                       estimate.size(), kAdvice));
  }
  return covariances;
}

}  // namespace sigmaslam
