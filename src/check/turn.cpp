#include "check/turn.h"

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <cmath>
#include <limits>

#include "check/statistics.h"

namespace sigmaslam::check {
namespace {

constexpr std::size_t kFewestRays = 15;
constexpr int kDirections = 16;        // of travel, tried over a hemisphere
constexpr double kOutlierScale = 0.4;  // px

struct RayPair {
  Vec3 begin;
  Vec3 end;
};

struct Motion {
  Rotation begin_from_end;
  Vec3 travel = Vec3::UnitZ();  // of unit length; its sign does not matter
};

/// Gauss-Newton's equations for the rotation and the two ways that the travel can tilt.
struct Normals {
  Mat<5, 5> hessian = Mat<5, 5>::Zero();
  Mat<5, 1> gradient = Mat<5, 1>::Zero();
  Mat<3, 2> tilts;
  double cost = 0;
  std::vector<double> distances;  // rad off the epipolar plane
};

Normals linearise(const std::vector<RayPair>& rays, const Motion& motion, double scale) {
  constexpr double kEpipoleSoftening = 0.003;  // every plane passes through the epipole
  const Vec3& travel = motion.travel;
  const Mat3 rotation = motion.begin_from_end.matrix();
  Normals normals;
  normals.tilts << travel.unitOrthogonal(), travel.cross(travel.unitOrthogonal());
  normals.distances.reserve(rays.size());
  for (const auto& [begin, end] : rays) {
    const Vec3 turned = rotation * end;
    const Vec3 normal = travel.cross(begin);
    const double inverse = 1 / std::sqrt(normal.squaredNorm() + kEpipoleSoftening);
    const double residual = inverse * normal.dot(turned);
    Mat<5, 1> jacobian;
    jacobian.head<3>() = inverse * turned.cross(normal);
    jacobian.tail<2>() = inverse * normals.tilts.transpose() *
                         (begin.cross(turned) + inverse * residual * travel.dot(begin) * begin);
    const double weight = 1 / (1 + residual * residual / (scale * scale));  // Cauchy
    normals.hessian.noalias() += weight * jacobian * jacobian.transpose();
    normals.gradient += weight * residual * jacobian;
    normals.cost -= std::log(weight);
    normals.distances.push_back(std::abs(residual));
  }
  // A rig that only turns has no direction of travel.
  normals.hessian.diagonal().tail<2>().array() += scale * scale;
  normals.hessian.diagonal().head<3>().array() += 1e-6;
  return normals;
}

/// Narrows the outlier scale from wide to `scale`.
Motion descend(const std::vector<RayPair>& rays, Motion motion, double scale) {
  for (const double widening : {30, 10, 4, 2, 1}) {
    const Normals normals = linearise(rays, motion, widening * scale);
    const Mat<5, 1> step = -normals.hessian.ldlt().solve(normals.gradient);
    motion.begin_from_end = Rotation::exp(step.head<3>()) * motion.begin_from_end;
    motion.travel = (motion.travel + normals.tilts * step.tail<2>()).normalized();
  }
  return motion;
}

/// The rotation that best explains the matches if the camera stayed in place.
Rotation turn_in_place(const std::vector<RayPair>& rays, double scale) {
  Rotation rotation;
  for (const double widening : {1000, 30, 10}) {
    Mat3 hessian = 1e-6 * Mat3::Identity();
    Vec3 descent = Vec3::Zero();
    for (const auto& [begin, end] : rays) {
      const Vec3 turned = rotation * end;
      const Vec3 error = turned.cross(begin);
      const double weight = 1 / (1 + error.squaredNorm() / std::pow(widening * scale, 2));
      hessian += weight * (Mat3::Identity() - turned * turned.transpose());
      descent += weight * error;
    }
    rotation = Rotation::exp(hessian.inverse() * descent) * rotation;
  }
  return rotation;
}

Turn fit_turn(const Step& step, const std::vector<RayPair>& rays, double pixels_per_radian) {
  const double scale = kOutlierScale / pixels_per_radian;
  const Rotation start = turn_in_place(rays, scale);
  Motion best;
  Normals at_best{.cost = std::numeric_limits<double>::infinity()};
  for (int i = 0; i < kDirections; ++i) {
    constexpr double kGoldenAngle = 2.39996;
    const double z = (i + 0.5) / kDirections;
    const double radius = std::sqrt(1 - z * z);
    const Vec3 travel(radius * std::cos(kGoldenAngle * i), radius * std::sin(kGoldenAngle * i), z);
    const Motion motion = descend(rays, {start, travel}, scale);
    Normals normals = linearise(rays, motion, scale);
    if (normals.cost < at_best.cost) {
      best = motion;
      at_best = std::move(normals);
    }
  }
  constexpr double kSigmaPerMedian =
      2.2;  // 1.48 for Gaussian errors, but these are not independent
  const double misfit = median(at_best.distances);
  return {&step, best.begin_from_end,
          std::pow(kSigmaPerMedian * misfit, 2) * at_best.hessian.inverse().topLeftCorner<3, 3>(),
          misfit * pixels_per_radian};
}

}  // namespace

std::vector<Turn> measure_turns(const Survey& survey, const Camera& camera) {
  std::vector<Turn> turns;
  for (const Step& step : survey.steps) {
    std::vector<RayPair> rays;
    for (const auto& [from, to] : step.matches) {
      const auto begin = camera.unproject(from);
      const auto end = camera.unproject(to);
      if (begin && end) rays.push_back({*begin, *end});
    }
    if (rays.size() >= kFewestRays)
      turns.push_back(fit_turn(step, rays, pixels_per_radian(camera)));
  }
  return turns;
}

}  // namespace sigmaslam::check
