#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "depth/disparity.h"
#include "depth/network_input.h"
#include "depth/rough_log.h"
#include "depth/surface_sum.h"

namespace sigmaslam {

/// What a matcher found on a network's grid, in its own steps: pixels of disparity, or planes.
struct GridMatches {
  cv::Mat1b picture;
  Disparity trusted;
  cv::Mat1f winner;  // also where it is not trusted
  cv::Mat1b margin;
  cv::Mat1f second_opinion;  // everywhere
};

/// Proposes values for each cell from the trusted matches near and far, so that a small network
/// need only choose.
class CandidateMaker {
 public:
  /// Fills in the candidates, and the cues before NetworkInput::kCostCues.
  void propose(const GridMatches& matches, NetworkInput& input);

 private:
  void average_surfaces(const GridMatches& matches, const cv::Mat1f& base);
  void measure_slopes(const cv::Mat1f& trusted);
  void extrapolate(const cv::Mat1b& picture, int direction, NetworkInput& input);

  // Kept between calls: fresh memory for them would cost more than the arithmetic.
  SurfaceSum window_;
  cv::Mat1f weight_, sum_, total_, background_, step_;
  std::array<cv::Mat1f, 2> slopes_;  // along x and y, for each cell
  cv::Mat1b solid_;                  // trusted, like all its neighbours
};

/// The trusted values, with gaps guessed by fill_holes() or, failing that, taken from `fallback`.
cv::Mat1f filled(const Disparity& trusted, const cv::Mat1f& fallback);

/// Replaces each value by a weighted mean of all, in which others fade with their distance and with
/// each edge of the picture that lies between. Replaces the weights by their like mean.
void spread_within_edges(const cv::Mat1b& picture, cv::Mat1f values, cv::Mat1f weights);

/// A weight that counts only where no other reaches, and keeps the sums from underflow.
constexpr float kVanishingWeight = 1e-12F;

/// Linear near 0 and logarithmic beyond, so that a cue shows both fine and gross differences.
inline float squash(float value) {
  return std::copysign(rough_log2(1 + std::abs(value)), value) * (1.0F / 3);
}

/// The cue for a sigma, which is distinctly high where that is unknown.
inline float sigma_cue(float sigma) { return std::min(rough_log2(sigma) / 2, 2.0F); }

}  // namespace sigmaslam
