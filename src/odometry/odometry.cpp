#include "odometry/odometry.h"

#include <algorithm>

#include "base/error.h"

namespace sigmaslam {
namespace {

constexpr std::size_t kFewestMatches = 8;  // for vision to hold a pose
constexpr Stamp kSettlingTime = 2 * kSecond;

}  // namespace

Odometry::Odometry(const Rig& rig, const OdometryOptions& options)
    : rig_(rig),
      options_(options),
      imu_from_body_(rig.imu ? rig.imu->body_from_imu.inverse() : Pose()),
      predictor_(rig),
      tracker_(rig, options.cells),
      window_(rig, {options.recent_keyframes, options.map_keyframes, options.refine_calibration}) {
  if (!rig.imu && !find_stereo_pair(rig) &&
      std::ranges::none_of(rig.cameras, &RigCamera::has_depth)) {
    throw InputError(
        "this rig has no IMU, no stereo pair and no depth, so nothing gives its motion a scale");
  }
}

Estimate Odometry::process(const Frame& frame) {
  const bool is_first = window_.keyframes().empty();
  Stamp time = frame.stamp + from_seconds(window_.mounting().time_offset);
  if (is_first && rig_.imu && !predictor_.has_imu_at(time)) return {frame.stamp};
  if (!is_first) time = std::max(time, last_time_ + kMillisecond);  // the offset may have fallen
  last_time_ = time;
  tracker_.set_frame(frame);

  Keyframe keyframe;
  Tracked tracked;
  if (is_first) {
    start_time_ = last_seen_time_ = time;
    keyframe = predictor_.first(time, window_.mounting());
    tracked.pose.world_from_imu = keyframe.state.world_from_imu;
  } else {
    auto predicted = predictor_.predict(time, window_);
    keyframe = std::move(predicted.keyframe);
    tracked = track(predicted.local);
    if (tracked.matches.size() >= kFewestMatches) last_seen_time_ = time;
  }
  keyframe.time_offset = to_seconds(time - frame.stamp);

  const Pose found = tracked.pose.world_from_imu;
  UncertainPose pose = tracked.pose;
  if (is_first || needs_keyframe(time, tracked)) {
    history_.add_keyframe(frame.stamp, keyframe.id, found);
    make_keyframe(std::move(keyframe), std::move(tracked));
    pose = {window_.newest().pose_at_exposure(window_.mounting()), Mat6::Zero()};
  } else {
    tracker_.remember(window_.mounting().viewpoints(found), tracked.matches);
  }
  predictor_.correct(time, found, pose.world_from_imu);

  const TrackingStatus now = status(time);
  if (now != TrackingStatus::kLost) {
    history_.add_frame(frame.stamp, pose.world_from_imu, window_.newest().id,
                       window_.newest().pose_at_exposure(window_.mounting()));
  }
  return estimate(frame.stamp, now, pose);
}

double Odometry::pixel_sigma(const Mat6& covariance) const {
  const double shift = std::sqrt(covariance.diagonal().head<3>().maxCoeff());
  const double turn = std::sqrt(covariance.diagonal().tail<3>().maxCoeff());
  return rig_.cameras[0].model.intrinsics().fx *
         std::hypot(shift * tracker_.typical_inverse_range(), turn);
}

Odometry::Tracked Odometry::fit(const UncertainPose& prior, Tracker::Matches matches,
                                const Pose& start) const {
  std::vector<PointMatch> points;
  for (const Match& match : matches) {
    points.push_back(match.point);
    points.back().measurement.whitener /= window_.noise_scale();
  }
  const PoseFit result = fit_pose(window_.mounting(), prior, points, start);
  std::size_t next = 0;
  std::erase_if(matches, [&](const Match& /*match*/) { return !result.inliers[next++]; });
  return {result.pose, std::move(matches)};
}

Odometry::Tracked Odometry::track(const UncertainPose& predicted) {
  constexpr double kFineSigma = 2;     // px
  constexpr double kWidestSigma = 16;  // px
  constexpr std::size_t kScouts = 60;
  const Mounting& mounting = window_.mounting();
  const auto pass = [&](const Pose& start, double sigma, std::size_t most) {
    return fit(predicted, tracker_.follow(mounting.viewpoints(start), sigma, most), start);
  };
  // A few points searched widely find the pose; then all of them need only a short search.
  const auto search = [&](double sigma) {
    Pose start = predicted.world_from_imu;
    if (sigma > kFineSigma) {
      const Tracked scouts = pass(start, sigma, kScouts);
      if (scouts.matches.size() < kFewestMatches) return pass(start, sigma, tracker_.track_count());
      start = scouts.pose.world_from_imu;
    }
    return pass(start, kFineSigma, tracker_.track_count());
  };

  const double sigma = pixel_sigma(predicted.covariance);
  Tracked best = search(sigma);
  if (best.matches.size() < tracker_.track_count() / 3 && sigma < kWidestSigma / 2) {
    Tracked wider = search(kWidestSigma);
    if (wider.matches.size() > best.matches.size()) best = std::move(wider);
  }
  return best.matches.size() < kFewestMatches / 2 ? Tracked{predicted} : best;
}

bool Odometry::needs_keyframe(Stamp time, const Tracked& tracked) const {
  constexpr double kLeastKeptShare = 0.6;
  const double age = to_seconds(time - start_time_);
  const double elapsed = to_seconds(time - window_.newest().time);
  // Early on, velocity and gravity are too vague to predict far with.
  const double interval = std::min(options_.keyframe_interval, rig_.imu ? 0.15 * age : 1);
  return elapsed > 0.95 * interval || static_cast<double>(tracked.matches.size()) <
                                          kLeastKeptShare * static_cast<double>(keyframe_matches_);
}

Tracker::Matches Odometry::find_again(const Tracked& tracked) {
  constexpr double kDriftSigma = 4;  // px
  constexpr std::size_t kFewestForLoop = 8;
  const Pose& pose = tracked.pose.world_from_imu;
  const double sigma = std::max(
      kDriftSigma,
      tracked.matches.empty() ? pixel_sigma(window_.covariance().topLeftCorner<6, 6>()) : 0);
  const auto matches =
      tracker_.find_again(window_.mounting().viewpoints(pose), sigma, tracked.matches);

  // Old landmarks may agree with the present pose, or, after drift, only with each other.
  UncertainPose loose{pose, window_.covariance().topLeftCorner<6, 6>() + tracked.pose.covariance};
  Tracked among_themselves = fit(loose, matches, pose);
  Tracked with_the_present = fit(tracked.pose, matches, pose);
  const bool has_drifted =
      among_themselves.matches.size() >= with_the_present.matches.size() + kFewestForLoop / 2 &&
      among_themselves.matches.size() >= kFewestForLoop;
  return has_drifted ? among_themselves.matches : with_the_present.matches;
}

void Odometry::make_keyframe(Keyframe keyframe, Tracked tracked) {
  const std::vector<Viewpoint> views = window_.mounting().viewpoints(tracked.pose.world_from_imu);
  Tracker::Matches matches = tracked.matches;
  const Tracker::Matches again = find_again(tracked);
  matches.insert(matches.end(), again.begin(), again.end());
  keyframe_matches_ = matches.size();
  const Tracker::Matches others = tracker_.find_in_other_cameras(views, matches);
  matches.insert(matches.end(), others.begin(), others.end());
  KeyframeSightings made = tracker_.make_keyframe(views, matches);
  keyframe_matches_ += made.new_landmarks.size() / 2;

  if (!window_.keyframes().empty()) predictor_.refresh(window_);
  keyframe.state.world_from_imu = tracked.pose.world_from_imu;
  window_.add_keyframe(std::move(keyframe));
  for (const MapPoint& landmark : made.new_landmarks)
    window_.add_landmark(landmark.id, landmark.point);
  for (Sighting& sighting : made.sightings) {
    sighting.closes_loop = std::ranges::any_of(again, [&](const Match& match) {
      return match.id() == sighting.landmark && match.camera() == sighting.measurement.camera;
    });
    window_.observe(sighting);
  }

  const bool is_settled = is_initialised_ && last_time_ - start_time_ > kSettlingTime;
  if (!window_.optimise(is_settled ? 3 : 8)) throw std::runtime_error("singular");
  constexpr int kSpareWhileSettling = 20;
  for (const Departure& departure : window_.slide(is_settled ? 0 : kSpareWhileSettling)) {
    history_.add_departure(departure);
  }
  tracker_.set_map(window_.map_points());
  if (0) {
    const auto& s = window_.newest().state;
    const auto& c = window_.covariance();
    fmt::println(
        "t {:.2f} trk {} again {} other {} new {} map {} kfs {} scale {:.2f} td {:.4f} v {:.2f} sv "
        "{:.3f} tilt {:.4f} sp {:.4f} ba {:.3f} {:.3f} {:.3f} rho {:.2f}",
        to_seconds(last_time_ - start_time_), tracked.matches.size(), again.size(), others.size(),
        made.new_landmarks.size(), window_.map_points().size(), window_.keyframes().size(),
        window_.noise_scale(), window_.mounting().time_offset, s.velocity.norm(),
        std::sqrt(c.block<3, 3>(6, 6).trace()), std::sqrt(c(3, 3) + c(4, 4)),
        std::sqrt(c.block<3, 3>(0, 0).trace()), s.accel_bias.x(), s.accel_bias.y(),
        s.accel_bias.z(), tracker_.typical_inverse_range());
  }  // end log
}

TrackingStatus Odometry::status(Stamp time) {
  constexpr double kLargestTiltSigma = 0.05;  // rad
  constexpr double kLargestSpeedSigma = 0.1;  // m / s, and as much again for each m / s
  constexpr Stamp kLongestImuOnly = 3 * kSecond;
  if (!is_initialised_) {
    const Vec15 variance = window_.covariance().diagonal();
    const double tilt = std::sqrt(variance.segment<2>(NavState::kRotation).maxCoeff());
    const double speed = std::sqrt(variance.segment<3>(NavState::kVelocity).maxCoeff());
    is_initialised_ = tilt < kLargestTiltSigma &&
                      speed < kLargestSpeedSigma * (1 + window_.newest().state.velocity.norm());
    if (!is_initialised_) return TrackingStatus::kInitialising;
  }
  if (last_seen_time_ == time) return TrackingStatus::kTracking;
  const bool can_coast = predictor_.has_imu_at(time) && time - last_seen_time_ < kLongestImuOnly;
  return can_coast ? TrackingStatus::kImuOnly : TrackingStatus::kLost;
}

Estimate Odometry::estimate(Stamp stamp, TrackingStatus status, const UncertainPose& pose) const {
  const Pose world_from_keyframe = window_.newest().pose_at_exposure(window_.mounting());
  const Pose world_from_body = pose.world_from_imu * imu_from_body_;
  const auto carried = [&](const Mat6& covariance, const Pose& from) {
    const Mat6 transport = rigid_transport(world_from_body.translation() - from.translation());
    return Mat6(transport * covariance * transport.transpose());
  };
  return {stamp,
          status,
          world_from_body,
          carried(window_.covariance().topLeftCorner<6, 6>(), world_from_keyframe) +
              carried(pose.covariance, pose.world_from_imu),
          window_.newest().id,
          world_from_keyframe * imu_from_body_};
}

KeyframePoses Odometry::imu_poses() const {
  KeyframePoses poses;
  for (const Keyframe& keyframe : window_.keyframes()) {
    poses[keyframe.id] = keyframe.pose_at_exposure(window_.mounting());
  }
  return history_.with_departed(std::move(poses));
}

KeyframePoses Odometry::keyframe_poses() const {
  KeyframePoses poses = imu_poses();
  for (auto& [id, pose] : poses) pose *= imu_from_body_;
  return poses;
}

Trajectory Odometry::trajectory() const {
  Trajectory poses = history_.trajectory(imu_poses());
  for (StampedPose& pose : poses) pose.world_from_body *= imu_from_body_;
  return poses;
}

Rig Odometry::refined_rig() const {
  Rig rig = rig_;
  rig.time_offset = from_seconds(window_.mounting().time_offset);
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    rig.cameras[i].body_from_camera =
        imu_from_body_.inverse() * window_.mounting().imu_from_cameras[i];
  }
  return rig;
}

}  // namespace sigmaslam
