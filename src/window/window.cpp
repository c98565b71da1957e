#include "window/window.h"

#include <Eigen/LU>
#include <algorithm>

#include "base/parallel.h"
#include "base/quantile.h"
#include "solver/cholesky.h"
#include "window/priors.h"

namespace sigmaslam {
namespace {

template <class Change>
void change_each(std::map<LandmarkId, Landmark>& landmarks, Change change) {
  std::vector<Landmark*> all;
  all.reserve(landmarks.size());
  for (auto& [id, landmark] : landmarks) all.push_back(&landmark);
  for_each_index(all.size(), [&](std::size_t i) { change(*all[i]); });
}

}  // namespace

Window::Window(const Rig& rig, Mounting mounting, const WindowOptions& options)
    : options_(options),
      inertial_(rig.imu.has_value()),
      sees_scale_(sees_scale(rig)),
      mounting_(std::move(mounting)),
      first_mounting_(mounting_) {
  // Over a plane, one camera cannot tell its true motion from a twin that turns instead. Trusting
  // it little at first lets the gyroscope choose.
  if (!sees_scale_) noise_scale_ = 8;
  prior_.grow(camera_index(static_cast<int>(rig.cameras.size())));
  calibration_moved_.setZero(prior_.size());
  add_calibration_prior(mounting_, options.refine_calibration, inertial_, prior_);
}

void Window::add_keyframe(Keyframe keyframe) {
  keyframe.index = prior_.size();
  keyframe.factor_index = keyframes_.empty() ? keyframe.index : newest().factor_index;
  keyframe.pivot = keyframe.state.world_from_imu.translation();
  prior_.grow(state_size());
  keyframe.update_views(mounting_);
  if (keyframe.is_still && !sees_scale_) add_stillness(keyframe, prior_);
  if (keyframes_.empty()) {
    add_first_keyframe_prior(keyframe, mounting_, inertial_, prior_);
  } else if (!inertial_) {
    add_loose_tie(newest(), keyframe, prior_);
  }
  keyframes_.push_back(std::move(keyframe));
  ++recent_count_;
}

void Window::add_landmark(LandmarkId id, const RayPoint& point) {
  awake_.emplace(id, Landmark(id, point));
}

void Window::observe(const Sighting& sighting) {
  if (const auto sleeper = asleep_.find(sighting.landmark); sleeper != asleep_.end()) wake(sleeper);
  awake_.at(sighting.landmark).observe(newest(), sighting);
}

void Window::add(const Constraint& constraint) {
  const Constraint rising =
      constraint.anchor < constraint.keyframe ? constraint : constraint.reversed();
  add_constraint(rising, *std::ranges::find(keyframes_, rising.anchor, &Keyframe::id),
                 *std::ranges::find(keyframes_, rising.keyframe, &Keyframe::id), mounting_, prior_);
}

void Window::wake(Landmarks::iterator landmark) {
  landmark->second.add_to(prior_, calibration_moved_, -1);
  awake_.insert(asleep_.extract(landmark));
}

bool Window::iterate(int max_iterations) {
  constexpr double kConverged = 30;  // the fall in squared error, in sigmas, of a step
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    cost_ = prior_;
    linearise(cost_);
    if (!factorise(cost_.hessian)) return false;
    factor_.swap(cost_.hessian);
    for (Keyframe& keyframe : keyframes_) keyframe.factor_index = keyframe.index;
    Eigen::VectorXd step = -solve_factorised(factor_, cost_.gradient);
    if (!step.allFinite()) return false;
    // A change of scale is a curve, along which a straight step can only go so far.
    const double reach = sees_scale_
                             ? 1
                             : (0.25 * newest().state.velocity.norm() + 0.05) /
                                   step.segment<3>(newest().index + NavState::kVelocity).norm();
    if (reach < 1) step *= reach;
    apply(step);
    if (reach >= 1 && -step.dot(cost_.gradient) < kConverged) break;
  }
  constexpr double kLargestGyroBias = 0.5;   // rad / s
  constexpr double kLargestAccelBias = 1.5;  // m / s^2
  return newest().state.gyro_bias.norm() < kLargestGyroBias &&
         newest().state.accel_bias.norm() < kLargestAccelBias;
}

bool Window::optimise(int max_iterations) {
  const Mounting mounting = mounting_;
  std::vector<NavState> states;
  for (const Keyframe& keyframe : keyframes_) states.push_back(keyframe.state);
  if (!iterate(max_iterations)) {
    mounting_ = mounting;
    auto state = states.begin();
    for (Keyframe& keyframe : keyframes_) keyframe.state = *state++;
    keyframes_.back().motion.reset();  // the likeliest culprit
    awake_.clear();
    return false;
  }
  read_covariance();
  learn_noise_scale();

  change_each(awake_, [&](Landmark& landmark) { landmark.drop_outliers(calibration_moved_); });
  std::erase_if(awake_, [](const auto& entry) { return !entry.second.is_determined(); });
  change_each(asleep_, [&](Landmark& landmark) { landmark.follow(calibration_moved_); });
  for (auto next = asleep_.begin(); next != asleep_.end();) {
    const auto sleeper = next++;
    if (sleeper->second.has_strayed()) wake(sleeper);
  }
  return true;
}

void Window::linearise(Quadratic& cost) {
  for (auto from = oldest_recent(), to = std::next(from); to != keyframes_.end(); from = to++) {
    if (inertial_) add_imu_term(*from, *to, cost);
  }
  // Two sums in a fixed order, whichever threads make them.
  half_cost_.hessian.setZero(cost.size(), cost.size());
  half_cost_.gradient.setZero(cost.size());
  for_each_index(2, [&](std::size_t half) {
    for (auto& [id, landmark] : awake_) {
      if (std::cmp_not_equal(id % 2, half)) continue;
      landmark.linearise(calibration_moved_, noise_scale_);
      landmark.add_to(half == 0 ? cost : half_cost_, calibration_moved_, 1);
    }
  });
  cost.hessian.triangularView<Eigen::Lower>() += half_cost_.hessian;
  cost.gradient += half_cost_.gradient;
}

void Window::apply(const Eigen::VectorXd& step) {
  prior_.recentre(step);
  calibration_moved_ += step.head(calibration_moved_.size());
  mounting_.time_offset += step[kTimeOffsetIndex];
  // The cameras' common step is rigid: along straight lines, 2 degrees stretch a baseline by 0.06%.
  const Vec6 common = step.segment<6>(camera_index(0));
  const Pose together =
      perturb(mounting_.imu_from_cameras[0], common) * mounting_.imu_from_cameras[0].inverse();
  for (int camera = 0; camera < std::ssize(mounting_.cameras); ++camera) {
    const Vec6 own =
        step.segment<6>(camera_index(camera)) - first_mounting_.carried(camera) * common;
    mounting_.imu_from_cameras[camera] =
        together * perturb(mounting_.imu_from_cameras[camera], own);
  }
  for (Keyframe& keyframe : keyframes_) {
    const int size = keyframe.recent ? state_size() : 6;
    Vec15 own = Vec15::Zero();
    own.head(size) = step.segment(keyframe.index, size);
    keyframe.apply(own);
    keyframe.update_views(mounting_);
  }
  change_each(awake_, [&](Landmark& landmark) { landmark.follow(calibration_moved_); });
}

void Window::read_covariance() {
  // The newest state comes last, so the factor's last block is that of its marginal.
  const int size = state_size();
  Mat15 root = Mat15::Identity();
  root.topLeftCorner(size, size) =
      factor_.bottomRightCorner(size, size).triangularView<Eigen::Lower>();
  Mat15 spread = newest().delta_by_step() * root.inverse().transpose();
  spread.bottomRows(15 - size).setZero();
  covariance_ = spread * spread.transpose();
  body_covariance_ = covariance_of(
      factor_, newest().stated_body_jacobian(mounting_, newest().index, prior_.size()));
  Eigen::MatrixXd first_camera = Eigen::MatrixXd::Zero(6, prior_.size());
  first_camera.middleCols<6>(camera_index(0)).setIdentity();
  mounting_covariance_ = covariance_of(factor_, first_camera);
}

void Window::learn_noise_scale() {
  constexpr std::size_t kFewestObservations = 5;  // a point with fewer fits its own noise
  constexpr std::size_t kFewestErrors = 20;
  constexpr double kMedian = 0.5;  // chi-square's is 1.39; errors that persist need the margin
  constexpr double kRate = 0.1;
  std::vector<double> errors;
  for (const auto& [id, landmark] : awake_) {
    if (landmark.observations().size() < kFewestObservations) continue;
    for (const Landmark::Observation& observation : landmark.observations()) {
      if (observation.keyframe == &newest() &&
          observation.measurement.kind == Measurement::Kind::kPixel) {
        errors.push_back(landmark.squared_error(observation, calibration_moved_));
      }
    }
  }
  if (errors.size() < kFewestErrors) return;
  const double ratio = std::clamp(quantile(errors, 0.5) / kMedian, 0.01, 10.0);
  noise_scale_ =
      std::clamp(noise_scale_ * std::pow(ratio, kRate / 2), 0.3, std::max(noise_scale_, 5.0));
}

bool Window::rests_on_guesses() const {
  int balance = 0;
  for (const auto& [id, landmark] : awake_) {
    if (landmark.last_seen() == newest().id) balance += landmark.rests_on_guess() ? 1 : -1;
  }
  return balance > 0;
}

std::vector<MapPoint> Window::map_points() const {
  std::vector<MapPoint> points;
  points.reserve(awake_.size() + asleep_.size());
  for (const auto* landmarks : {&awake_, &asleep_}) {
    for (const auto& [id, landmark] : *landmarks) points.push_back(landmark.estimate());
  }
  std::ranges::inplace_merge(points, points.begin() + std::ssize(awake_), {}, &MapPoint::id);
  return points;
}

}  // namespace sigmaslam
