#include "places/verification.h"

#include <algorithm>

#include "places/pose_consensus.h"
#include "solver/pose_fit.h"
#include "tracking/look.h"

namespace sigmaslam {
namespace {

constexpr int kFewestPairs = 7;
constexpr int kFewestSightings = 20;
constexpr double kLeastShareFound = 0.25;  // of the landmarks that should be in view
constexpr double kCornerSigma = 1;         // px
constexpr double kPatchSigma = 0.1;        // px, beyond what the patch's misfit shows

Mounting mounting_of(const Lenses& lenses, const std::vector<Pose>& body_from_cameras) {
  Rig rig;
  for (std::size_t i = 0; i < lenses->size(); ++i) {
    rig.cameras.push_back({.model = (*lenses)[i], .body_from_camera = body_from_cameras[i]});
  }
  return Mounting(rig);
}

std::vector<MapPoint> landmarks_of(const Place& place, std::span<const Viewpoint> views) {
  std::vector<MapPoint> landmarks;
  for (const Place::Point& point : place.points) {
    const Viewpoint& view = views[point.camera];
    const Vec3 ray =
        view.camera_from_world.transpose() * *view.camera->unproject(point.pixel.cast<double>());
    landmarks.push_back({point.landmark,
                         {view.centre, axes_along(ray), point.inverse_range},
                         Vec3(0, 0, point.variance).asDiagonal()});
  }
  return landmarks;
}

/// Each landmark with the feature most like it, the clearest first.
std::vector<PointMatch> match_descriptors(const Place& place, std::span<const MapPoint> landmarks,
                                          std::span<const Feature> features) {
  constexpr int kLargestDistance = 64;
  std::vector<std::pair<int, PointMatch>> ranked;
  for (int i = 0; i < std::ssize(landmarks); ++i) {
    const Descriptor descriptor = place.points[i].descriptor;
    const Feature* best = nullptr;
    int least = 2 * kLargestDistance;
    int rival = least;
    for (const Feature& feature : features) {
      const int distance = hamming_distance(descriptor, feature.descriptor);
      if (distance >= rival) continue;
      const bool is_elsewhere = best == nullptr || best->pixel != feature.pixel;
      if (is_elsewhere) rival = std::max(least, distance);
      if (distance < least) std::tie(best, least) = std::pair(&feature, distance);
    }
    if (least > kLargestDistance) continue;
    const Mat2 covariance = kCornerSigma * kCornerSigma * Mat2::Identity();
    ranked.push_back(
        {256 * least / (rival + 1),
         {&landmarks[i], Measurement::of_pixel(best->camera, best->pixel, covariance)}});
  }
  std::ranges::stable_sort(ranked, {}, &std::pair<int, PointMatch>::first);
  std::vector<PointMatch> matches(ranked.size());
  std::ranges::transform(ranked, matches.begin(), &std::pair<int, PointMatch>::second);
  return matches;
}

PoseFit fit_freely(const Mounting& mounting, std::span<const PointMatch> matches,
                   const Pose& start) {
  return fit_pose(mounting, {start, Mat6::Identity()}, matches, start);
}

std::optional<Pose> rough_pose(const Mounting& mounting, std::span<const PointMatch> matches) {
  constexpr double kFarthest = 200;  // m
  std::vector<PointOnRay> pairs;
  for (const PointMatch& match : matches) {
    const RayPoint& point = match.landmark->point;
    const Camera& camera = mounting.cameras[match.measurement.camera];
    const Pose& body_from_camera = mounting.imu_from_cameras[match.measurement.camera];
    const double range = 1 / std::max(point.inverse_distance, 1 / kFarthest);
    pairs.push_back({point.origin + range * point.axes.col(2), range,
                     body_from_camera.translation(),
                     body_from_camera.so3() * *camera.unproject(match.measurement.value),
                     3 * kCornerSigma / camera.intrinsics().fx});
  }
  const Consensus consensus = find_consensus(pairs);
  if (consensus.inliers.size() < kFewestPairs) return std::nullopt;
  std::vector<PointMatch> agreed(consensus.inliers.size());
  std::ranges::transform(consensus.inliers, agreed.begin(), [&](int i) { return matches[i]; });
  return fit_freely(mounting, agreed, consensus.place_from_body).pose.world_from_imu;
}

/// Looks for a place's landmarks where a pose puts them.
class GuidedSearch {
 public:
  struct Found {
    std::vector<PointMatch> matches;
    int in_view = 0;
  };

  GuidedSearch(const Place& place, std::span<const Viewpoint> old_views,
               std::span<const MapPoint> landmarks, const Glance& glance)
      : landmarks_(landmarks), pyramids_(glance.pictures.size()) {
    for (int camera = 0; camera < std::ssize(pyramids_); ++camera) {
      if (glance.pictures[camera].empty()) continue;
      cameras_.push_back(camera);
      pyramids_[camera].assign(glance.pictures[camera]);
    }
    std::vector<Pyramid> old_pyramids;
    for (const cv::Mat1b& picture : place.glance().pictures) {
      old_pyramids.push_back(picture.empty() ? Pyramid() : Pyramid(picture));
    }
    looks_.reserve(landmarks.size());
    for (std::size_t i = 0; i < landmarks.size(); ++i) {
      const Place::Point& point = place.points[i];
      looks_.emplace_back(old_pyramids[point.camera], old_views[point.camera],
                          point.pixel.cast<double>(), landmarks[i].point);
    }
  }

  [[nodiscard]] Found find(std::span<const Viewpoint> views, int start_level) const {
    Found found;
    for (std::size_t i = 0; i < looks_.size(); ++i) {
      for (const int camera : cameras_) {
        const auto expected = looks_[i].expect(views[camera], landmarks_[i].point);
        if (!expected) continue;
        ++found.in_view;
        const auto patch =
            looks_[i].find(pyramids_[camera], expected->pixel, start_level, *expected);
        if (!patch) continue;
        const Mat2 covariance =
            patch->covariance + std::pow(kPatchSigma * patch->scale, 2) * Mat2::Identity();
        found.matches.push_back(
            {&landmarks_[i], Measurement::of_pixel(camera, patch->pixel, covariance)});
      }
    }
    return found;
  }

 private:
  std::span<const MapPoint> landmarks_;
  std::vector<Pyramid> pyramids_;
  std::vector<int> cameras_;
  std::vector<Look> looks_;
};

/// The fit takes the landmarks' errors as independent, but they share those of the poses and the
/// calibration that placed them.
Mat6 with_shared_errors(const UncertainPose& pose) {
  constexpr double kInflation = 2;       // of sigma
  constexpr double kScaleSigma = 0.005;  // of the place's size
  constexpr double kShiftSigma = 0.002;  // m
  constexpr double kTurnSigma = 0.001;   // rad
  const Vec3 stretch = kScaleSigma * pose.world_from_imu.translation();
  Mat6 covariance = kInflation * kInflation * pose.covariance;
  covariance.topLeftCorner<3, 3>() += stretch * stretch.transpose();
  covariance.diagonal().head<3>().array() += kShiftSigma * kShiftSigma;
  covariance.diagonal().tail<3>().array() += kTurnSigma * kTurnSigma;
  return covariance;
}

/// A place and a glance, ready to be compared.
struct Pairing {
  Pairing(const Place& old, const Glance& now)
      : place(old),
        glance(now),
        old_mounting(mounting_of(old.lenses, old.body_from_cameras)),
        old_views(old_mounting.viewpoints(Pose())),
        mounting(mounting_of(now.lenses, now.body_from_cameras)),
        landmarks(landmarks_of(old, old_views)) {}

  /// Aligns the patches from each of the pyramid's `levels` in turn.
  [[nodiscard]] std::optional<PlaceMatch> align(const Pose& rough,
                                                std::initializer_list<int> levels) const;

  const Place& place;
  const Glance& glance;
  Mounting old_mounting;
  std::vector<Viewpoint> old_views;
  Mounting mounting;
  std::vector<MapPoint> landmarks;
};

std::optional<PlaceMatch> Pairing::align(const Pose& rough,
                                         std::initializer_list<int> levels) const {
  const GuidedSearch search(place, old_views, landmarks, glance);
  GuidedSearch::Found found;
  PoseFit fit{{rough}};
  for (const int start_level : levels) {
    found = search.find(mounting.viewpoints(fit.pose.world_from_imu), start_level);
    fit = fit_freely(mounting, found.matches, fit.pose.world_from_imu);
    if (fit.inlier_count < kFewestSightings / 2) return std::nullopt;
  }
  if (fit.inlier_count < kFewestSightings || fit.inlier_count < kLeastShareFound * found.in_view) {
    return std::nullopt;
  }
  PlaceMatch match{fit.pose.world_from_imu, with_shared_errors(fit.pose), {}, found.in_view};
  for (std::size_t i = 0; i < found.matches.size(); ++i) {
    const PointMatch& point = found.matches[i];
    if (fit.inliers[i]) match.sightings.push_back({point.landmark->id, point.measurement, true});
  }
  return match;
}

}  // namespace

std::optional<PlaceMatch> verify_place(const Place& place, const Glance& glance,
                                       std::span<const Feature> features) {
  const Pairing pairing(place, glance);
  const auto rough =
      rough_pose(pairing.mounting, match_descriptors(place, pairing.landmarks, features));
  return rough ? pairing.align(*rough, {1, 0}) : std::nullopt;
}

std::optional<PlaceMatch> verify_place(const Place& place, const Glance& glance,
                                       const Pose& place_from_body) {
  return Pairing(place, glance).align(place_from_body, {2, 0});
}

double expected_sightings(const Place& place, const Glance& glance, const Pose& place_from_body) {
  constexpr std::size_t kStride = 8;
  constexpr double kLargestChange = 0.7;  // of the unit ray to a landmark, in direction and length
  double sum = 0;
  for (std::size_t i = 0; i < place.points.size(); i += kStride) {
    const Place::Point& point = place.points[i];
    const Pose& host = place.body_from_cameras[point.camera];
    const Vec3 ray =
        host.so3() * *(*place.lenses)[point.camera].unproject(point.pixel.cast<double>());
    for (std::size_t camera = 0; camera < glance.pictures.size(); ++camera) {
      if (glance.pictures[camera].empty()) continue;
      const Pose viewer = place_from_body * glance.body_from_cameras[camera];
      const Vec3 change = point.inverse_range * (host.translation() - viewer.translation());
      const Camera& lens = (*glance.lenses)[camera];
      const auto pixel = lens.project(viewer.so3().inverse() * (ray + change));
      if (pixel && lens.contains(*pixel)) sum += std::max(0.0, 1 - change.norm() / kLargestChange);
    }
  }
  return kStride * sum;
}

}  // namespace sigmaslam
