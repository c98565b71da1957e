#pragma once

#include <span>
#include <vector>

#include "depth/candidates.h"
#include "depth/plane_sweep.h"
#include "depth/semi_global.h"
#include "geometry/camera.h"
#include "geometry/pose.h"

namespace sigmaslam {

struct PosedPicture {
  SweepPicture picture;
  Pose world_from_camera;
};

/// The natural logarithm of the depth in metres, and its standard deviation; infinite if unknown.
struct LogDepth {
  cv::Mat1f value;
  cv::Mat1f sigma;
};

/// Depth from several posed pictures of one ideal camera, by a sweep of planes that face it.
///
/// The planes are spaced by the parallax in the farthest view, so the method has no scale of its
/// own. They lie 0.6 px apart towards infinity, and 5 px apart at the nearest, which has 140 px.
class MultiViewMatcher {
 public:
  static constexpr int kMostSources = 7;

  explicit MultiViewMatcher(const Pinhole& camera) : camera_(camera) {}

  /// At least one source must lie apart from the reference.
  void match(const PosedPicture& reference, std::span<const PosedPicture> sources);

  /// What match() trusts.
  [[nodiscard]] LogDepth matches() const;
  [[nodiscard]] bool has_matches() const;

  /// The focal length times the distance to the farthest source, px m.
  [[nodiscard]] double focal_baseline() const { return focal_baseline_; }

  /// The multi-view network's input for the last match(), with log depths as candidates. The
  /// landmarks, in the reference camera's frame, may be none. The next call overwrites it.
  const NetworkInput& gather(std::span<const Vec3> landmarks);

 private:
  [[nodiscard]] float plane_of(double depth) const;
  void to_log_depths(cv::Mat1f planes) const;
  void measure_parallax();
  void refine_winners();
  cv::Mat1f spread_landmarks(std::span<const Vec3> landmarks);

  Pinhole camera_;
  double focal_baseline_ = 0;
  std::vector<SweepSource> sources_;
  std::array<float, plane_sweep::kPlanes> inverse_depths_{};
  cv::Mat1b costs_;
  cv::Mat1f views_;     // how many sources see each winner
  cv::Mat1f parallax_;  // how fast it moves in them: 1 for the farthest alone, moved sideways
  SemiGlobalScratch scratch_;
  SurfaceSum window_;
  GridMatches grid_;
  CandidateMaker maker_;
  NetworkInput input_;
};

}  // namespace sigmaslam
