#include "window/landmark.h"

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <algorithm>

#include "solver/view_residual.h"

namespace sigmaslam {
namespace {

using Kind = Measurement::Kind;
using Observation = Landmark::Observation;

bool is_guess(const Observation& observation) {
  return observation.measurement.kind == Kind::kRangeGuess;
}

Vec2 error_of_motion(const Observation& observation,
                     const Landmark::CalibrationMoved& calibration) {
  const auto& jacobian = observation.by_view;
  return jacobian.leftCols<6>() * observation.keyframe->moved +
         jacobian.middleCols<6>(6) *
             calibration.segment<6>(camera_index(observation.measurement.camera)) +
         jacobian.col(12) * calibration[kTimeOffsetIndex];
}

/// With the poses as they are now, and the point where it was linearised.
Vec2 error_now(const Observation& observation, const Landmark::CalibrationMoved& calibration) {
  return observation.error_at_zero + error_of_motion(observation, calibration);
}

/// An observation's own cost, as if its point were known.
void add_direct_terms(const Observation& observation, const Vec2& error, double sign,
                      Quadratic& cost) {
  const Mat<13, 2> signed_jacobian = sign * observation.by_view.transpose();
  const auto by_pose = signed_jacobian.topRows<6>();
  const auto by_mounting = signed_jacobian.middleRows<6>(6);
  const Mat<2, 6> pose_columns = observation.by_view.leftCols<6>();
  const Mat<2, 6> mounting_columns = observation.by_view.middleCols<6>(6);
  const int pose = observation.keyframe->index;
  const int mounting = camera_index(observation.measurement.camera);
  cost.hessian.block<6, 6>(pose, pose).noalias() += by_pose * pose_columns;
  cost.hessian.block<6, 6>(pose, mounting).noalias() += by_pose * mounting_columns;
  cost.hessian.block<6, 6>(mounting, mounting).noalias() += by_mounting * mounting_columns;
  const auto scatter = [&](auto&& column, const Vec2& right) {
    column.template segment<6>(pose).noalias() += by_pose * right;
    column.template segment<6>(mounting).noalias() += by_mounting * right;
    column[kTimeOffsetIndex] += signed_jacobian.row(12).dot(right);
  };
  scatter(cost.hessian.col(kTimeOffsetIndex), observation.by_view.col(12));
  scatter(cost.gradient, error);
}

}  // namespace

void Landmark::observe(const Keyframe& keyframe, const Sighting& sighting) {
  observations_.push_back({&keyframe, sighting.measurement, sighting.closes_loop});
  last_seen_ = keyframe.id;
}

void Landmark::linearise(const CalibrationMoved& calibration, double noise_scale) {
  linearised_at_ = estimate_.point;
  carrier_moved_ = observations_.front().keyframe->moved;
  delta_.setZero();
  for (Observation& observation : observations_) {
    const Measurement& measurement = observation.measurement;
    const Keyframe::View& view = observation.keyframe->views[measurement.camera];
    const auto found = view_residual(view.viewpoint, estimate_.point, measurement);
    const ViewResidual residual =
        found.value_or(ViewResidual{Vec2::Zero(), Mat<2, 6>::Zero(), Mat<2, 3>::Zero()});
    const double unit = measurement.kind == Kind::kPixel ? 1 / noise_scale : 1;
    // A first look at a point of guessed range says little of whether it is an outlier.
    const double squared_error =
        unit * unit *
        (whitener_of(Mat2::Identity() + unit * unit * residual.by_point * estimate_.covariance *
                                            residual.by_point.transpose()) *
         residual.error)
            .squaredNorm();
    observation.root_weight = !found ? 0
                              : observation.closes_loop
                                  ? 1
                                  : std::sqrt(cauchy_weight(squared_error, kCauchyScale));
    observation.closes_loop = false;
    const double factor = unit * observation.root_weight;
    observation.by_view.noalias() = (factor * residual.by_camera).lazyProduct(view.chain);
    observation.by_point = factor * residual.by_point;
    observation.error_at_zero = factor * residual.error - error_of_motion(observation, calibration);
  }
}

Mat3 Landmark::information() const {
  constexpr double kDamping = 1e-6;  // keeps a point that has lost its parallax solvable
  Mat3 sum = kDamping * Mat3::Identity();
  for (const Observation& observation : observations_) {
    sum.noalias() += observation.by_point.transpose() * observation.by_point;
  }
  return sum;
}

void Landmark::add_to(Quadratic& cost, const CalibrationMoved& calibration, double sign) const {
  /// How six variables are coupled to the whitened point.
  struct Block {
    int index;
    Mat<6, 3> coupling;
  };
  thread_local std::vector<Block> blocks;
  blocks.clear();
  for (int index = camera_index(0); index < calibration.size(); index += 6) {
    blocks.push_back({index, Mat<6, 3>::Zero()});
  }
  Vec3 time_coupling = Vec3::Zero();
  Vec3 point_gradient = Vec3::Zero();

  const Mat3 whiten = Mat3(information().llt().matrixU()).inverse();
  for (const Observation& observation : observations_) {
    const Vec2 error = error_now(observation, calibration);
    add_direct_terms(observation, error, sign, cost);
    const Mat<2, 3> by_point = observation.by_point * whiten;
    if (blocks.back().index != observation.keyframe->index) {
      blocks.push_back({observation.keyframe->index, Mat<6, 3>::Zero()});
    }
    blocks.back().coupling.noalias() += observation.by_view.leftCols<6>().transpose() * by_point;
    blocks[observation.measurement.camera].coupling.noalias() +=
        observation.by_view.middleCols<6>(6).transpose() * by_point;
    time_coupling.noalias() += by_point.transpose() * observation.by_view.col(12);
    point_gradient.noalias() += by_point.transpose() * error;
  }

  cost.hessian(kTimeOffsetIndex, kTimeOffsetIndex) -= sign * time_coupling.squaredNorm();
  cost.gradient[kTimeOffsetIndex] -= sign * time_coupling.dot(point_gradient);
  for (auto column = blocks.begin(); column != blocks.end(); ++column) {
    const Mat<6, 3> coupling = sign * column->coupling;
    cost.hessian.block<6, 1>(column->index, kTimeOffsetIndex).noalias() -= coupling * time_coupling;
    cost.gradient.segment<6>(column->index).noalias() -= coupling * point_gradient;
    for (auto row = column; row != blocks.end(); ++row) {
      cost.hessian.block<6, 6>(row->index, column->index).noalias() -=
          row->coupling * coupling.transpose();
    }
  }
}

void Landmark::add_pair_to(Quadratic& cost, const CalibrationMoved& calibration,
                           const Keyframe& one, const Keyframe& other, double weight) const {
  if (!is_seen_by(one) || !is_seen_by(other)) return;
  Landmark pair(estimate_.id, estimate_.point);
  std::ranges::copy_if(observations_, std::back_inserter(pair.observations_),
                       [&](const Observation& observation) {
                         return !is_guess(observation) &&
                                (observation.keyframe == &one || observation.keyframe == &other);
                       });
  pair.add_to(cost, calibration, weight);
}

void Landmark::follow(const CalibrationMoved& calibration) {
  Vec3 gradient = Vec3::Zero();
  for (const Observation& observation : observations_) {
    gradient.noalias() += observation.by_point.transpose() * error_now(observation, calibration);
  }
  estimate_.covariance = information().inverse();
  estimate_.observations = static_cast<int>(observations_.size());
  delta_ = -estimate_.covariance * gradient;
  const Keyframe& carrier = *observations_.front().keyframe;
  estimate_.point = perturb(
      linearised_at_, delta_,
      rigid_transport(linearised_at_.origin - carrier.pivot) * (carrier.moved - carrier_moved_));
}

bool Landmark::has_strayed() const {
  constexpr double kLargestChange = 0.02;  // rad, or of the inverse distance
  constexpr double kFar = 0.1;             // 1 / m
  return (estimate_.point.axes.col(2) - linearised_at_.axes.col(2)).norm() > kLargestChange ||
         std::abs(estimate_.point.inverse_distance - linearised_at_.inverse_distance) >
             kLargestChange * std::max(linearised_at_.inverse_distance, kFar);
}

double Landmark::squared_error(const Observation& observation,
                               const CalibrationMoved& calibration) const {
  if (observation.root_weight == 0) return std::numeric_limits<double>::infinity();
  const Vec2 error = error_now(observation, calibration) + observation.by_point * delta_;
  return (error / observation.root_weight).squaredNorm();
}

void Landmark::drop_outliers(const CalibrationMoved& calibration) {
  std::erase_if(observations_, [&](const Observation& observation) {
    return squared_error(observation, calibration) > kOutlierSquaredError;
  });
}

void Landmark::weaken_needless_guess(bool drop) {
  constexpr double kLeastGain = 4;  // in sigma, over the guess alone
  // Hundreds of guesses would fix the scale of the map between them; weakened, they only steady it.
  constexpr double kWeakening = 0.1;
  const auto guess = std::ranges::find_if(observations_, is_guess);
  if (guess == observations_.end()) return;
  Mat2& whitener = guess->measurement.whitener;
  if (!has_parallax_ && kLeastGain * std::sqrt(estimate_.covariance(2, 2)) * whitener(0, 0) < 1) {
    has_parallax_ = true;
    whitener *= kWeakening;
  }
  if (has_parallax_ && drop) observations_.erase(guess);
}

bool Landmark::rests_on_guess() const {
  return !has_parallax_ && std::ranges::any_of(observations_, is_guess);
}

void Landmark::drop_observations_in(const Keyframe& keyframe) {
  const auto next = std::ranges::find_if(observations_, [&](const Observation& observation) {
    return observation.keyframe->id > keyframe.id;
  });
  for (Observation& observation : observations_) {
    // A guess is as good from the next keyframe as from this one.
    if (observation.keyframe == &keyframe && is_guess(observation) && next != observations_.end()) {
      observation.keyframe = next->keyframe;
    }
  }
  std::erase_if(observations_, [&](const Observation& o) { return o.keyframe == &keyframe; });
}

bool Landmark::is_determined() const {
  const auto is_pixel = [](const Observation& o) { return o.measurement.kind == Kind::kPixel; };
  const double sigma = std::sqrt(estimate_.covariance(2, 2));
  constexpr double kLargestSigma = 10;  // 1 / m
  return observations_.size() >= 2 && std::ranges::any_of(observations_, is_pixel) &&
         sigma < kLargestSigma && estimate_.point.inverse_distance > -5 * sigma - 0.01;
}

bool Landmark::is_seen_by(const Keyframe& keyframe) const {
  return std::ranges::any_of(observations_,
                             [&](const Observation& o) { return o.keyframe == &keyframe; });
}

}  // namespace sigmaslam
