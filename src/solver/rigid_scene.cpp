#include "solver/rigid_scene.h"

#include <algorithm>

namespace sigmaslam {
namespace {

constexpr double kCloseSquaredError = 2;  // stated sigmas have a margin, so most matches lie within
constexpr double kRestShift = 0.004;      // m
constexpr double kRestFavour = 2.5;

class SceneSearch {
 public:
  SceneSearch(const Mounting& mounting, const UncertainPose& prior,
              std::span<const PointMatch> matches, Vec3 rest)
      : mounting_(mounting), prior_(prior), matches_(matches), rest_(std::move(rest)) {}

  struct Guess {
    PoseFit fit;
    std::vector<PointMatch> close;
    double score = 0;
  };

  [[nodiscard]] Guess judge(const UncertainPose& pose) const {
    Guess guess{{pose}};
    const std::vector<double> errors = squared_errors(mounting_, matches_, pose.world_from_imu);
    for (std::size_t i = 0; i < errors.size(); ++i) {
      guess.fit.inliers.push_back(errors[i] < 4 * kCloseSquaredError);
      if (errors[i] < kCloseSquaredError) guess.close.push_back(matches_[i]);
    }
    guess.fit.inlier_count = static_cast<int>(std::ranges::count(guess.fit.inliers, true));
    // Far points stay put whatever the rig does, and leave the position vague.
    const bool rests = (pose.world_from_imu.translation() - rest_).norm() < kRestShift &&
                       pose.covariance.diagonal().head<3>().maxCoeff() < kRestShift * kRestShift;
    guess.score = static_cast<double>(guess.close.size()) * (rests ? kRestFavour : 1);
    return guess;
  }

  [[nodiscard]] UncertainPose fit(std::span<const PointMatch> some, const Pose& start) const {
    return fit_pose(mounting_, prior_, some, start).pose;
  }

  [[nodiscard]] Guess grow(const UncertainPose& seed) const {
    constexpr int kRounds = 4;
    Guess guess = judge(seed);
    for (int round = 0; round < kRounds; ++round) {
      guess = judge(fit(guess.close, guess.fit.pose.world_from_imu));
    }
    return guess;
  }

 private:
  const Mounting& mounting_;
  const UncertainPose& prior_;
  std::span<const PointMatch> matches_;
  Vec3 rest_;
};

/// The matches at each side of the pictures, the farthest and the nearest: a mover misses some.
std::vector<std::vector<PointMatch>> outer_thirds(std::span<const PointMatch> matches) {
  std::vector<std::vector<PointMatch>> thirds;
  std::vector<PointMatch> sorted(matches.begin(), matches.end());
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::stable_sort(sorted, {}, [&](const PointMatch& match) {
      return axis < 2 ? match.measurement.value[axis] : match.landmark->point.inverse_distance;
    });
    thirds.emplace_back(sorted.begin(), sorted.begin() + std::ssize(sorted) / 3);
    thirds.emplace_back(sorted.end() - std::ssize(sorted) / 3, sorted.end());
  }
  return thirds;
}

}  // namespace

std::optional<PoseFit> fit_rigid_scene(const Mounting& mounting, const UncertainPose& prior,
                                       std::span<const PointMatch> matches, const Pose& start,
                                       const Vec3& rest) {
  constexpr std::size_t kFewest = 30;
  constexpr double kLeastGain = 1.1;
  const SceneSearch search(mounting, prior, matches, rest);
  std::vector<UncertainPose> seeds{prior};
  for (const auto& third : outer_thirds(matches)) seeds.push_back(search.fit(third, start));

  std::optional<PoseFit> best;
  double to_beat = kLeastGain * search.judge(search.fit(matches, start)).score;
  for (const UncertainPose& seed : seeds) {
    SceneSearch::Guess guess = search.grow(seed);
    if (guess.close.size() < kFewest || guess.score <= to_beat) continue;
    to_beat = guess.score;
    best = std::move(guess.fit);
  }
  return best;
}

}  // namespace sigmaslam
