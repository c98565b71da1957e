#include "odometry/piece.h"

#include <Eigen/LU>
#include <algorithm>

#include "solver/rigid_scene.h"
#include "solver/view_residual.h"

namespace sigmaslam {

Piece::Piece(const Rig& rig, const Mounting& mounting, const OdometryOptions& options, int number,
             LandmarkId first_landmark)
    : has_imu_(rig.imu.has_value()),
      tracker_(rig, options.cells, first_landmark),
      window_(
          rig, mounting,
          {options.recent_keyframes, options.map_keyframes, options.refine_calibration, number}) {
  if (options.projector) tracker_.remove_dots();
}

double Piece::pixel_sigma(const Mat6& covariance) const {
  const double shift = std::sqrt(covariance.diagonal().head<3>().maxCoeff());
  const double turn = std::sqrt(covariance.diagonal().tail<3>().maxCoeff());
  return window_.mounting().cameras[0].intrinsics().fx *
         std::hypot(shift * tracker_.typical_inverse_range(), turn);
}

std::vector<PointMatch> Piece::points_of(const Tracker::Matches& matches) const {
  std::vector<PointMatch> points;
  for (const Match& match : matches) {
    points.push_back(match.point);
    points.back().measurement.whitener /= window_.noise_scale();
  }
  return points;
}

Piece::Tracked Piece::fit(const UncertainPose& prior, Tracker::Matches matches,
                          const Pose& start) const {
  const std::vector<PointMatch> points = points_of(matches);
  std::optional<PoseFit> scene;
  // From then on the IMU tells what moves.
  if (has_imu_ && window_.keyframes().size() == 1) {
    scene = fit_rigid_scene(window_.mounting(), prior, points, start,
                            window_.newest().state.world_from_imu.translation());
  }
  const PoseFit result = scene ? *scene : fit_pose(window_.mounting(), prior, points, start);
  std::size_t next = 0;
  std::erase_if(matches, [&](const Match& /*match*/) { return !result.inliers[next++]; });
  return {result.pose, std::move(matches)};
}

Piece::Tracked Piece::search(const UncertainPose& predicted, double sigma) {
  constexpr double kFineSigma = 2;  // px
  constexpr std::size_t kScouts = 60;
  const auto pass = [&](const Pose& start, double reach, std::size_t most) {
    return fit(predicted, tracker_.follow(window_.mounting().viewpoints(start), reach, most),
               start);
  };
  // A few points searched widely find the pose; then all of them need only a short search.
  Pose start = predicted.world_from_imu;
  if (sigma > kFineSigma) {
    const Tracked scouts = pass(start, sigma, kScouts);
    if (scouts.matches.size() < kFewestMatches) return pass(start, sigma, tracker_.track_count());
    start = scouts.pose.world_from_imu;
  }
  return pass(start, kFineSigma, tracker_.track_count());
}

/// One frame is enough: each keyframe with dots in it does harm, and a false alarm does little.
bool Piece::notices_dots(const Pose& predicted) const {
  // Only a turn counts: a predicted shift may be a knock that the accelerometer got wrong.
  const double turn = difference(predicted, window_.newest().state.world_from_imu).tail<3>().norm();
  return tracker_.is_following_dots(turn * window_.mounting().cameras[0].intrinsics().fx);
}

Piece::Tracked Piece::track(const UncertainPose& predicted) {
  constexpr double kWidestSigma = 16;  // px
  constexpr double kJolt = 0.1;        // m and rad
  constexpr double kSureSigma = 2;     // px: only an IMU predicts so well, whatever moves in view
  const double sigma = pixel_sigma(predicted.covariance);
  Tracked best = search(predicted, sigma);
  if (sigma < kSureSigma && notices_dots(predicted.world_from_imu)) {
    tracker_.remove_dots();
    best = search(predicted, sigma);
  }
  // When many tracks go at once, the prediction itself may be wrong: the rig has been jolted.
  if (3 * best.matches.size() < 2 * last_matches_ && sigma < kWidestSigma / 2) {
    UncertainPose jolted = predicted;
    jolted.covariance.diagonal().array() += kJolt * kJolt;
    Tracked wider = search(jolted, kWidestSigma);
    if (wider.matches.size() > std::max(4 * best.matches.size() / 3, kFewestMatches)) {
      best = std::move(wider);
    }
  }
  last_matches_ = best.matches.size();
  // A wide search finds a few matches that agree by chance.
  constexpr std::size_t kBeyondChance = 20;
  const std::size_t needed = sigma < kWidestSigma
                                 ? kFewestMatches / 2
                                 : std::min(kBeyondChance, tracker_.track_count() / 4 + 1);
  if (best.matches.size() < needed) return {predicted};
  tracker_.remember(window_.mounting().viewpoints(best.pose.world_from_imu), window_.noise_scale(),
                    sigma < kSureSigma);
  return best;
}

double Piece::contradiction(const UncertainPose& predicted, const Tracked& tracked) const {
  constexpr double kLeastSquaredError = 200;  // in sigmas, over six dimensions
  if (tracked.matches.size() < std::max(3 * kFewestMatches, tracker_.track_count() / 3)) return 1;
  const Vec6 error = difference(tracked.pose.world_from_imu, predicted.world_from_imu);
  const double squared_error =
      error.dot((predicted.covariance + tracked.pose.covariance).inverse() * error);
  // Generously: much of the prediction's sigma is not the IMU's, and the velocity is wrong too.
  return squared_error < kLeastSquaredError ? 1 : 100 * squared_error;
}

bool Piece::is_losing_tracks(const Tracked& tracked) const {
  constexpr double kLeastKeptShare = 0.6;
  return static_cast<double>(tracked.matches.size()) <
         kLeastKeptShare * static_cast<double>(expected_matches_);
}

Tracker::Matches Piece::find_again(const Tracked& tracked) {
  constexpr double kDriftSigma = 4;  // px
  if (window_.keyframes().empty()) return {};
  const Pose& pose = tracked.pose.world_from_imu;
  const UncertainPose loose{pose,
                            window_.covariance().topLeftCorner<6, 6>() + tracked.pose.covariance};
  const double sigma =
      std::max(kDriftSigma, tracked.matches.empty() ? pixel_sigma(loose.covariance) : 0);
  auto matches = tracker_.find_again(window_.mounting().viewpoints(pose), sigma, tracked.matches);

  // Old landmarks may agree with the present pose, or, after drift, only with each other.
  // But while tracking held, there has been no drift from those seen lately: they have moved.
  constexpr Stamp kLately = 2 * kSecond;
  Tracker::Matches witnesses = matches;
  if (tracked.matches.size() >= 3 * kFewestMatches) {
    const auto is_recent = [&](const Match& match) {
      return tracker_.time_unseen(match.id()) < kLately;
    };
    std::erase_if(witnesses, is_recent);
    const std::vector<double> errors = squared_errors(window_.mounting(), points_of(matches), pose);
    std::size_t next = 0;
    std::erase_if(matches, [&](const Match& match) {
      return errors[next++] > kOutlierSquaredError && is_recent(match);
    });
  }
  const Tracked among_themselves = fit(loose, witnesses, pose);
  const Tracked with_the_present = fit(tracked.pose, matches, pose);
  const bool has_drifted =
      among_themselves.matches.size() >=
      std::max(kFewestMatches, with_the_present.matches.size() + kFewestMatches / 2);
  return has_drifted ? among_themselves.matches : with_the_present.matches;
}

bool Piece::add_keyframe(Keyframe keyframe, const Tracked& tracked, bool is_settled,
                         Departures& departures) {
  const std::vector<Viewpoint> views = window_.mounting().viewpoints(tracked.pose.world_from_imu);
  if (tracked.matches.size() >= kFewestMatches) {
    constexpr double kJitter = 0.4;  // px
    constexpr double kCreep = 1;     // px / s
    keyframe.is_still = tracker_.flow(tracked.matches) <
                        kJitter + kCreep * to_seconds(keyframe.time - window_.newest().time);
  }
  Tracker::Matches matches = tracked.matches;
  const Tracker::Matches again = find_again(tracked);
  matches.insert(matches.end(), again.begin(), again.end());
  expected_matches_ = matches.size();
  const Tracker::Matches others = tracker_.find_in_other_cameras(views, matches);
  matches.insert(matches.end(), others.begin(), others.end());
  KeyframeSightings made = tracker_.make_keyframe(views, matches);
  expected_matches_ += made.new_landmarks.size() / 2;
  last_matches_ = expected_matches_;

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

  if (!window_.optimise(is_settled ? 3 : 10)) return false;
  window_.slide(is_settled, departures);
  tracker_.set_map(window_.map_points());
  return true;
}

}  // namespace sigmaslam
