#include "odometry/odometry.h"

#include <algorithm>

#include "base/error.h"

namespace sigmaslam {
namespace {

/// The move of the frame that takes `after` back to `before`. A better tilt is kept.
Pose undoing(const Pose& before, const Pose& after, bool knows_gravity) {
  Rotation turn = before.so3() * after.so3().inverse();
  if (knows_gravity) turn = Rotation::rotZ(turn.log().z());
  return {turn, before.translation() - turn * after.translation()};
}

/// Of the motion over a time in which nothing was measured.
Mat6 unknown_motion(Stamp duration) {
  constexpr double kSpeed = 1.5;  // m / s
  Vec6 sigma;
  sigma << Vec3::Constant(kSpeed * std::max(to_seconds(duration), 0.5)), Vec3::Ones();
  return sigma.cwiseAbs2().asDiagonal();
}

}  // namespace

Odometry::Odometry(const Rig& rig, const OdometryOptions& options)
    : rig_(rig),
      options_(options),
      predictor_(rig),
      best_mounting_(rig),
      piece_(std::make_unique<Piece>(rig, best_mounting_, options, 0, 0)) {
  if (!rig.imu && !sees_scale(rig)) {
    throw InputError(
        "this rig has no IMU, no stereo pair and no depth, so nothing gives its motion a scale");
  }
}

void Odometry::add(const ImuSample& sample) {
  if (predictor_.add(sample)) return;
  skips_.add("imu_samples", fmt::format("the sample at {} s is all zeros, or a spike",
                                        format_seconds(sample.stamp)));
}

void Odometry::add(const Constraint& constraint) {
  if (!is_running_) return;
  if (const auto moved = history_.within_window(constraint)) piece_->window().add(*moved);
}

void Odometry::report(Skips& skips, std::vector<std::string>& warnings) const {
  constexpr std::size_t kUsualAtTheEnds = 3;
  skips.merge(skips_);
  if (frames_without_imu_ > kUsualAtTheEnds) {
    warnings.push_back(
        fmt::format("the IMU has no samples at {} frames; tracking cannot start without them",
                    frames_without_imu_));
  }
  if (options_.projector) {
    warnings.emplace_back(
        "small bright spots were taken out of the pictures for tracking, as they may be a "
        "projector's dots");
  }
  if (seconds_with_movers_ > 1) {
    warnings.push_back(
        fmt::format("for {:.0f} s much of the view seemed to move; the covariance allows for that",
                    seconds_with_movers_));
  }
  if (contradictions_ > 0) {
    warnings.push_back(fmt::format(
        "at {} frames the pictures contradicted the IMU, and were believed; it may have saturated",
        contradictions_));
  }
}

Estimate Odometry::process(const Frame& frame) {
  Stamp time = frame.stamp + from_seconds(mounting().time_offset);
  if (pieces_ > 0) time = std::max(time, last_time_ + kMillisecond);  // the offset may have fallen
  last_time_ = time;
  last_keyframe_.reset();
  if (rig_.imu && !predictor_.has_imu_at(time)) ++frames_without_imu_;

  const auto pose = is_running_ ? follow(frame, time) : start_piece(frame, time);
  const TrackingStatus waiting =
      last_known_ ? TrackingStatus::kLost : TrackingStatus::kInitialising;
  if (!pose) return {frame.stamp, waiting};

  history_.add_frame(frame.stamp, pose->world_from_imu * mounting().imu_from_stated_body(),
                     piece_->window().newest().id,
                     piece_->window().newest().world_from_stated_body(mounting()));
  if (!is_initialised_) {
    if (!knows_its_motion(time)) return {frame.stamp, waiting};
    is_initialised_ = true;
    ++tracked_pieces_;
  }
  if (last_keyframe_ && time - start_time_ >= longest_piece_) {
    longest_piece_ = time - start_time_;
    best_mounting_ = mounting();
    best_covariance_ = piece_->window().mounting_covariance();
    best_piece_ = pieces_ - 1;
  }
  history_.confirm_frames();
  last_known_ = estimate(
      frame.stamp, last_seen_time_ == time ? TrackingStatus::kTracking : TrackingStatus::kImuOnly,
      *pose);
  return *last_known_;
}

std::optional<UncertainPose> Odometry::start_piece(const Frame& frame, Stamp time) {
  predictor_.forget_before(time - kSecond);
  if (rig_.imu && !predictor_.has_imu_at(time)) return std::nullopt;
  auto fresh =
      std::make_unique<Piece>(rig_, best_mounting_, options_, pieces_, piece_->next_landmark());
  Keyframe first = predictor_.first(time, fresh->window().mounting());
  first.id = pieces_ == 0 ? 0 : piece_->window().newest().id + 1;
  first.time_offset = to_seconds(time - frame.stamp);
  UncertainPose pose{first.state.world_from_imu, Mat6::Zero()};
  fresh->set_frame(frame);
  // Without an IMU, only landmarks of known range give a scale.
  const auto is_of_use = [&](const KeyframeRecord::Point& point) {
    constexpr double kKnownSigma = 0.1;  // 1 / m
    return rig_.imu || point.landmark.covariance(2, 2) < kKnownSigma * kKnownSigma;
  };
  if (!fresh->add_keyframe(first, {pose}, false, departures_) ||
      std::cmp_less(std::ranges::count_if(fresh->keyframe_points(), is_of_use),
                    2 * Piece::kFewestMatches)) {
    return std::nullopt;
  }

  const std::size_t links_before = departures_.links.size();
  const Pose start = fresh->window().newest().world_from_stated_body(fresh->window().mounting());
  if (pieces_++ > 0) {
    piece_->window().close(departures_);
    std::erase_if(departures_.retired, [&](const RetiredKeyframe& retired) {
      return !is_initialised_ && retired.piece == pieces_ - 2;
    });
    const Keyframe& last = piece_->window().newest();
    history_.end_piece(last.id, last.world_from_stated_body(mounting()));

    departures_.links.push_back({last.id, first.id,
                                 start.inverse() * last.world_from_stated_body(mounting()),
                                 unknown_motion(time - last_seen_time_)});
    if (last_known_)
      piece_origin_ = {start,
                       last_known_->covariance + unknown_motion(frame.stamp - last_known_->stamp)};
  }
  if (tracked_pieces_ == 0) first_rotation_ = start.so3();
  piece_ = std::move(fresh);
  is_running_ = true;
  is_initialised_ = false;
  start_time_ = last_seen_time_ = time;
  history_.discard_unconfirmed_frames();
  predictor_.correct(time, pose.world_from_imu, pose.world_from_imu);
  note_keyframe(frame.stamp, start, links_before);
  return pose;
}

std::optional<UncertainPose> Odometry::follow(const Frame& frame, Stamp time) {
  constexpr Stamp kLongestImuOnly = 3 * kSecond;
  constexpr Stamp kLongestPause = 5 * kSecond;          // between frames
  constexpr Stamp kLongestSearch = 500 * kMillisecond;  // for the old tracks, with no IMU to help
  const Stamp settling_time = (sees_scale(rig_) ? 2 : 5) * kSecond;
  Window& window = piece_->window();
  is_running_ = time - window.newest().time < kLongestPause;
  if (!is_running_) return start_piece(frame, time);
  piece_->set_frame(frame);
  Predictor::Prediction predicted = predictor_.predict(time, window);
  const Piece::Tracked tracked = piece_->track(predicted.local);
  options_.projector = piece_->removes_dots();
  if (tracked.matches.size() >= Piece::kFewestMatches) {
    last_seen_time_ = time;
  } else {
    const bool can_coast = is_initialised_ && predictor_.has_imu_at(time);
    is_running_ = time - last_seen_time_ < (can_coast ? kLongestImuOnly : kLongestSearch);
    if (!is_running_) return start_piece(frame, time);
    if (!predictor_.has_imu_at(time)) return std::nullopt;
  }

  UncertainPose pose = tracked.pose;
  NavState state = predicted.keyframe.state;
  if (rig_.imu && is_initialised_) {
    predicted.keyframe.motion_doubt = piece_->contradiction(predicted.local, tracked);
    predicted.keyframe.motion->doubt(predicted.keyframe.motion_doubt);
  }
  const bool contradicts_imu = predicted.keyframe.motion_doubt > 1;
  contradictions_ += contradicts_imu ? 1 : 0;
  if (contradicts_imu || needs_keyframe(time, tracked)) {
    const Pose first_found = pose.world_from_imu * mounting().imu_from_stated_body();
    const std::size_t links_before = departures_.links.size();
    predicted.keyframe.time_offset = to_seconds(time - frame.stamp);
    predictor_.refresh(window);
    allow_for_movers(to_seconds(time - window.newest().time));
    is_running_ =
        piece_->add_keyframe(std::move(predicted.keyframe), tracked,
                             is_initialised_ && time - start_time_ > settling_time, departures_);
    note_keyframe(frame.stamp, first_found, links_before);
    if (!is_running_) return std::nullopt;
    pose = {window.newest().pose_at_exposure(mounting()), Mat6::Zero()};
    state = window.newest().state;
    if (is_initialised_) {
      smooth_from_odom_ *= undoing(first_found, window.newest().world_from_stated_body(mounting()),
                                   rig_.imu.has_value());
    }
  }
  predictor_.correct(time, tracked.pose.world_from_imu, pose.world_from_imu);
  const Mat3 from_world = state.world_from_imu.rotationMatrix().transpose();
  motion_ = {rig_.imu ? Vec3(from_world * state.velocity) : predictor_.body_velocity(),
             state.gyro_bias, state.accel_bias, from_seconds(mounting().time_offset),
             from_world *
                 window.covariance().block<3, 3>(NavState::kVelocity, NavState::kVelocity) *
                 from_world.transpose()};
  return pose;
}

void Odometry::note_keyframe(Stamp stamp, const Pose& first_found, std::size_t links_before) {
  const Keyframe& keyframe = piece_->window().newest();
  history_.add_keyframe(stamp, keyframe.id, first_found);
  for (std::size_t i = links_before; i < departures_.links.size(); ++i)
    history_.add_link(departures_.links[i]);
  last_keyframe_ = {
      keyframe.id, stamp,
      pieces_ - 1, keyframe.world_from_stated_body(mounting()),
      {},          is_running_ ? piece_->keyframe_points() : std::vector<KeyframeRecord::Point>()};
  for (const Pose& imu_from_camera : mounting().imu_from_cameras) {
    last_keyframe_->body_from_cameras.push_back(mounting().imu_from_stated_body().inverse() *
                                                imu_from_camera);
  }
}

bool Odometry::needs_keyframe(Stamp time, const Piece::Tracked& tracked) const {
  // Early on, velocity and gravity are too vague to predict far with.
  const double early = rig_.imu ? 0.15 * to_seconds(time - start_time_) : 1;
  const double elapsed = to_seconds(time - piece_->window().newest().time);
  return elapsed > 0.95 * std::min(options_.keyframe_interval, early) ||
         piece_->is_losing_tracks(tracked);
}

bool Odometry::knows_its_motion(Stamp time) const {
  constexpr double kLargestTiltSigma = 0.05;          // rad
  constexpr double kLargestSpeedSigma = 0.05;         // m / s, and as much again for each m / s
  constexpr Stamp kProofOfRest = 500 * kMillisecond;  // without parallax for so long
  const Window& window = piece_->window();
  if (last_seen_time_ != time) return false;
  if (time == start_time_ && pieces_ > 1)
    return false;  // only the first pose is right by definition
  // One camera's first scale is further out than its linear covariance says.
  const Stamp least_time = window.rests_on_guesses() ? kProofOfRest : 1500 * kMillisecond;
  if (!sees_scale(rig_) && time - start_time_ < least_time) return false;
  const Vec15 sigma = window.covariance().diagonal().cwiseSqrt();
  return sigma.segment<2>(NavState::kRotation).maxCoeff() < kLargestTiltSigma &&
         sigma.segment<3>(NavState::kVelocity).maxCoeff() <
             kLargestSpeedSigma * (1 + window.newest().state.velocity.norm());
}

}  // namespace sigmaslam
