#include <Eigen/Cholesky>
#include <cmath>

#include "check/checks.h"
#include "check/statistics.h"

namespace sigmaslam::check {
namespace {

/// How far the camera moved over the step by the sensor's depth, in its frame at the start.
std::optional<Vec3> travel(const Turn& turn, const Camera& camera) {
  constexpr int kFewestPoints = 12;
  const Step& step = *turn.step;
  Vec3 shift = Vec3::Zero();
  for (const double outlier : {1.0, 0.01, 0.003}) {  // rad
    Mat3 hessian = Mat3::Zero();
    Vec3 gradient = Vec3::Zero();
    int points = 0;
    for (std::size_t i = 0; i < step.depths.size(); ++i) {
      const auto from = camera.unproject(step.matches[i].from);
      const auto to = camera.unproject(step.matches[i].to);
      if (!from || !to || step.depths[i] == 0) continue;
      const Vec3 point = *from / from->z() * step.depths[i];
      const Mat3 off_ray = skew(turn.begin_from_end * *to) / point.norm();
      const double weight =
          1 / (1 + (off_ray * (point - shift)).squaredNorm() / (outlier * outlier));
      hessian += weight * off_ray.transpose() * off_ray;
      gradient += weight * off_ray.transpose() * off_ray * point;
      ++points;
    }
    if (points < kFewestPoints) return std::nullopt;
    shift = hessian.ldlt().solve(gradient);
  }
  return shift;
}

/// The velocity at one step by the camera and by the accelerometer, in the frame of its burst.
struct Velocities {
  double time = 0;
  Vec3 seen;
  Vec3 felt;
};

/// Adds the products of the two, once each has lost its straight line in time. That takes out the
/// unknown first velocity, and gravity.
void add_products(const std::vector<Velocities>& burst, Mat2& products) {
  constexpr std::size_t kFewestSteps = 5;
  if (burst.size() < kFewestSteps) return;
  Mat2 line_line = Mat2::Zero();
  Mat<2, 6> line_velocity = Mat<2, 6>::Zero();
  for (const auto& [time, seen, felt] : burst) {
    line_line += Vec2(1, time) * Vec2(1, time).transpose();
    line_velocity += Vec2(1, time) * (Vec6() << seen, felt).finished().transpose();
  }
  const Mat<6, 2> lines = line_line.ldlt().solve(line_velocity).transpose();
  for (const auto& [time, seen, felt] : burst) {
    const Vec6 line = lines * Vec2(1, time);
    Mat<3, 2> rest;
    rest << seen - line.head<3>(), felt - line.tail<3>();
    products += rest.transpose() * rest;
  }
}

/// The depth sensor's metres to a true metre, if the rig's speed varies enough to tell.
std::optional<double> scale_by_imu(const Survey& survey, const std::vector<Turn>& turns) {
  constexpr double kLeastCorrelation = 0.85;
  constexpr double kLeastEnergy = 0.02;  // (m / s)^2, summed over the steps
  if (!survey.rig.imu) return std::nullopt;
  const Pose camera_from_imu =
      survey.rig.cameras[survey.watched].body_from_camera.inverse() * survey.rig.imu->body_from_imu;
  Mat2 products = Mat2::Zero();
  std::vector<Velocities> burst;
  Rotation burst_from_camera;
  Vec3 felt = Vec3::Zero();
  double time = 0;
  Stamp last_end = 0;
  for (const Turn& turn : turns) {
    const Step& step = *turn.step;
    const auto shift = travel(turn, survey.camera());
    if (!shift || !survey.imu.covers(step.begin, step.end)) continue;
    if (step.begin != last_end) add_products(std::exchange(burst, {}), products);
    last_end = step.end;
    const double seconds = to_seconds(step.end - step.begin);
    const Rotation midway = burst_from_camera * Rotation::exp(turn.begin_from_end.log() / 2);
    const Vec3 gain =
        midway * camera_from_imu.so3() * survey.imu.mean(step.begin, step.end).accel * seconds;
    const Vec3 lever =
        midway * turn.begin_from_end.log().cross(camera_from_imu.translation()) / seconds;
    burst.push_back(
        {time + seconds / 2, burst_from_camera * *shift / seconds, felt + gain / 2 - lever});
    time += seconds;
    felt += gain;
    burst_from_camera *= turn.begin_from_end;
  }
  add_products(burst, products);
  if (products(1, 1) < kLeastEnergy ||
      products(0, 1) <= kLeastCorrelation * std::sqrt(products(0, 0) * products(1, 1))) {
    return std::nullopt;
  }
  return products(0, 1) / products(1, 1);
}

}  // namespace

Findings check_depth_scale(const Survey& survey, const std::vector<Turn>& turns) {
  if (survey.depths.empty()) return {};
  const std::string fix =
      "Give the depth image's value at one metre with --set input.depth_scale=N: "
      "1000 for millimetres, 5000 for TUM's files";
  if (const auto scale = scale_by_imu(survey, turns)) {
    constexpr double kTolerance = 1.5;
    if (*scale < kTolerance && *scale > 1 / kTolerance) return {};
    return {{Severity::kFault, "depth-scale",
             fmt::format("by the accelerometer, the depths are {:.3g} times the true ones. {}",
                         *scale, fix)}};
  }
  // Pictures alone have no scale. What is left is the range that depth cameras work in.
  const double nearest = quantile(survey.depths, 0.02);
  const double typical = median(survey.depths);
  const double farthest = quantile(survey.depths, 0.98);
  const bool too_near = nearest < 0.25 && typical < 0.5;
  const bool too_far = nearest > 3 && typical > 5;
  if (!too_near && !too_far) return {};
  // A level camera at head height in an open hall sees nothing within 3 m either.
  const bool sure = too_near || (nearest > 3.8 && typical > 6);
  return {{sure ? Severity::kFault : Severity::kWarning, "depth-scale",
           fmt::format(
               "the depths lie between {:.3g} and {:.3g} m, which is too {} for a depth camera. {}",
               nearest, farthest, too_near ? "near" : "far", fix)}};
}

}  // namespace sigmaslam::check
