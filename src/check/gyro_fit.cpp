#include "check/gyro_fit.h"

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <Eigen/SVD>
#include <cmath>

#include "check/statistics.h"

namespace sigmaslam::check {
namespace {

constexpr double kBiasSigma = 0.1;        // rad / s
constexpr double kRotationSigma = 1;      // rad
constexpr double kOffsetSigma = 0.5;      // s
constexpr double kRateNoise = 0.003;      // rad / s, of a mean over a step
constexpr double kRelativeNoise = 0.015;  // for errors of focal length and gyroscope scale
constexpr double kOutlierChi2 = 6;
constexpr double kAgreeingChi2 = 25;

/// A turn as a rate, in rad / s.
struct Rate {
  Stamp begin;
  Stamp end;
  Vec3 seen;
  Mat3 information;

  [[nodiscard]] double chi2(const Vec3& error) const { return error.dot(information * error); }
};

using Vec7 = Mat<7, 1>;  // rotation, offset, bias
using Mat7 = Mat<7, 7>;

class Problem {
 public:
  Problem(const std::vector<Turn>& turns, const ImuSignal& imu, const GyroModel& start)
      : imu_(&imu), start_(start) {
    for (const Turn& turn : turns) {
      const double seconds = to_seconds(turn.step->end - turn.step->begin);
      const Vec3 seen = turn.begin_from_end.log() / seconds;
      const double floor =
          std::pow(kRateNoise, 2) + std::pow(kRelativeNoise, 2) * seen.squaredNorm();
      const Mat3 covariance = turn.covariance / (seconds * seconds) + floor * Mat3::Identity();
      rates_.push_back({turn.step->begin, turn.step->end, seen, covariance.inverse()});
    }
  }

  /// The model at one offset, with its bias and perhaps its rotation in closed form.
  [[nodiscard]] GyroModel guess(double offset, bool any_rotation) const {
    GyroModel model = start_;
    model.offset = offset;
    Vec3 mean_seen = Vec3::Zero();
    Vec3 mean_felt = Vec3::Zero();
    Mat3 products = Mat3::Zero();
    const auto count = static_cast<double>(rates_.size());
    for (const Rate& rate : rates_) {
      const Vec3 reading = felt(rate, offset);
      mean_seen += rate.seen / count;
      mean_felt += reading / count;
      products += rate.seen * reading.transpose() / count;
    }
    if (any_rotation) {
      // The small pull to the start settles the angle about an axis that the rig alone turns on.
      products -= mean_seen * mean_felt.transpose();
      products += (1e-3 * products.norm() + 1e-12) * start_.camera_from_imu.matrix();
      model.camera_from_imu = Rotation::fitToSO3(products);
    }
    model.bias = mean_felt - model.camera_from_imu.inverse() * mean_seen;
    return model;
  }

  /// `widening` stretches the errors that count as small.
  [[nodiscard]] double cost(const GyroModel& model, double widening) const {
    double sum = model.bias.squaredNorm() / (2 * kBiasSigma * kBiasSigma);
    for (const double chi2 : chi2s(model)) sum += std::log1p(chi2 / (widening * kOutlierChi2));
    return sum;
  }

  [[nodiscard]] GyroFit refine(GyroModel model) const {
    Mat7 hessian;
    for (const double widening : {100, 30, 10, 3, 1, 1, 1, 1, 1, 1}) {
      const Vec7 step = solve_step(model, widening, hessian);
      model.camera_from_imu = Rotation::exp(step.head<3>()) * model.camera_from_imu;
      model.offset = std::clamp(model.offset + step[3], -to_seconds(kLongestOffset),
                                to_seconds(kLongestOffset));
      model.bias += step.tail<3>();
    }
    const std::vector<double> errors = chi2s(model);
    constexpr double kMedianChi2 = 2.37;
    constexpr double kStepsPerError = 2;  // neighbouring steps share their scene, and its errors
    const Mat7 covariance =
        kStepsPerError * std::max(1.0, median(errors) / kMedianChi2) * hessian.inverse();
    GyroFit fit{model, covariance.topLeftCorner<3, 3>(), std::sqrt(covariance(3, 3)),
                cost(model, 1)};
    for (const Rate& rate : rates_) {
      const Vec3 predicted = predict(rate, model);
      if (std::max(rate.chi2(rate.seen), rate.chi2(predicted)) < kAgreeingChi2) continue;
      ++fit.turning;
      fit.agreeing += rate.chi2(predicted - rate.seen) < kAgreeingChi2 ? 1 : 0;
    }
    return fit;
  }

 private:
  [[nodiscard]] Vec3 felt(const Rate& rate, double offset) const {
    const Stamp shift = from_seconds(offset);
    return start_.scale * imu_->mean(rate.begin + shift, rate.end + shift).gyro;
  }

  [[nodiscard]] Vec3 predict(const Rate& rate, const GyroModel& model) const {
    return model.camera_from_imu * (felt(rate, model.offset) - model.bias);
  }

  [[nodiscard]] std::vector<double> chi2s(const GyroModel& model) const {
    std::vector<double> values;
    values.reserve(rates_.size());
    for (const Rate& rate : rates_) values.push_back(rate.chi2(predict(rate, model) - rate.seen));
    return values;
  }

  Vec7 solve_step(const GyroModel& model, double widening, Mat7& hessian) const {
    constexpr double kNudge = 0.02;  // s; long enough to average out vibration
    Vec7 prior;
    prior << Vec3::Constant(kRotationSigma), kOffsetSigma, Vec3::Constant(kBiasSigma);
    prior = prior.cwiseAbs2().cwiseInverse();
    Vec7 gradient;
    gradient << (model.camera_from_imu * start_.camera_from_imu.inverse()).log(), model.offset,
        model.bias;
    gradient.array() *= prior.array();
    hessian = prior.asDiagonal();
    const Mat3 rotation = model.camera_from_imu.matrix();
    for (const Rate& rate : rates_) {
      const Vec3 predicted = predict(rate, model);
      const Vec3 error = predicted - rate.seen;
      const Vec3 change = felt(rate, model.offset + kNudge) - felt(rate, model.offset - kNudge);
      Mat<3, 7> jacobian;
      jacobian << -skew(predicted), rotation * change / (2 * kNudge), -rotation;
      const Mat3 weight = rate.information / (1 + rate.chi2(error) / (widening * kOutlierChi2));
      hessian += jacobian.transpose() * weight * jacobian;
      gradient += jacobian.transpose() * weight * error;
    }
    return -hessian.ldlt().solve(gradient);
  }

  const ImuSignal* imu_;
  GyroModel start_;
  std::vector<Rate> rates_;
};

}  // namespace

GyroFit fit_gyro(const std::vector<Turn>& turns, const ImuSignal& imu, const GyroModel& start,
                 bool any_offset, bool any_rotation) {
  constexpr Stamp kOffsetStep = 15 * kMillisecond;
  constexpr double kSearchWidening = 10;
  const Problem problem(turns, imu, start);
  GyroModel best = problem.guess(0, any_rotation);
  double least = problem.cost(best, kSearchWidening);
  for (Stamp offset = -kLongestOffset; any_offset && offset <= kLongestOffset;
       offset += kOffsetStep) {
    const GyroModel model = problem.guess(to_seconds(offset), any_rotation);
    const double cost = problem.cost(model, kSearchWidening);
    if (cost < least) {
      best = model;
      least = cost;
    }
  }
  return problem.refine(best);
}

}  // namespace sigmaslam::check
