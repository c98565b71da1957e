#include "eval/depth_scores.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace sigmaslam {
namespace {

struct Pixel {
  float error = 0;
  float sigma = 0;
};

/// The mean, over every number of pixels kept, of the mean error of those with the least `key`.
/// Pixels that tie share their errors, so that their order in the image cannot matter.
double curve_area(std::vector<Pixel>& pixels, float Pixel::* key) {
  std::ranges::sort(pixels, {}, key);
  double area = 0;
  double sum = 0;
  for (std::size_t first = 0, end = 0; first < pixels.size(); first = end) {
    double tied = 0;
    while (end < pixels.size() && pixels[end].*key == pixels[first].*key)
      tied += pixels[end++].error;
    for (std::size_t i = first; i < end; ++i) {
      sum += tied / static_cast<double>(end - first);
      area += sum / static_cast<double>(i + 1);
    }
  }
  return area / static_cast<double>(pixels.size());
}

}  // namespace

DepthScores score_depth(const cv::Mat1f& estimate, const cv::Mat1f& sigma, const cv::Mat1f& truth) {
  DepthScores scores;
  std::vector<Pixel> pixels;
  double good = 0;
  for (int y = 0; y < truth.rows; ++y) {
    for (int x = 0; x < truth.cols; ++x) {
      if (!(truth(y, x) > 0) || std::isinf(truth(y, x))) continue;
      ++scores.pixels;
      if (!std::isfinite(estimate(y, x))) continue;
      const float error = std::abs(estimate(y, x) - truth(y, x));
      const bool has_sigma = !sigma.empty() && !std::isnan(sigma(y, x));
      pixels.push_back({error, has_sigma ? sigma(y, x) : std::numeric_limits<float>::infinity()});
      good += error <= 1 ? 1 : 0;
      scores.mean_error += error;
      scores.abs_rel += error / truth(y, x);
      scores.within_2_sigma += has_sigma && error <= 2 * sigma(y, x) ? 1 : 0;
    }
  }
  const auto known = static_cast<double>(pixels.size());
  scores.coverage = known / scores.pixels;
  scores.bad_1 = 1 - good / scores.pixels;
  scores.mean_error /= known;
  scores.abs_rel /= known;
  scores.within_2_sigma /= known;
  const double best = curve_area(pixels, &Pixel::error);
  scores.sparsification = curve_area(pixels, &Pixel::sigma) - best;
  scores.constant_sparsification = scores.mean_error - best;
  return scores;
}

}  // namespace sigmaslam
