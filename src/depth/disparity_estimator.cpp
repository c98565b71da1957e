#include "depth/disparity_estimator.h"

#include <opencv2/core.hpp>

#include "depth/weights.h"

#include "depth/map_pixels.h"

namespace sigmaslam {
namespace {

constexpr float kEdgeStep = 1.5F;  // px; cells that differ by more are on different surfaces

/// The up to four cells round a pixel.
struct Cells {
  std::array<int, 2> xs, ys;
};

/// The cell that looks most like the pixel, and that the pixel's own match does not contradict.
cv::Point likest_cell(const Cells& cells, const cv::Mat1f& values, const cv::Mat1b& picture,
                      cv::Point pixel, float match) {
  constexpr int kContradiction = 8;  // grey levels
  cv::Point best;
  int least = INT_MAX;
  for (const int y : cells.ys) {
    for (const int x : cells.xs) {
      const bool differs = match != kUnknownDisparity && std::abs(match - values(y, x)) > 1;
      const int cost =
          std::abs(picture(2 * y, 2 * x) - picture(pixel)) + (differs ? kContradiction : 0);
      if (cost < least) std::tie(least, best) = std::pair(cost, cv::Point(x, y));
    }
  }
  return best;
}

/// Interpolates between the cells of one surface, and takes one side of an edge.
Disparity at_full_size(const Disparity& grid, const cv::Mat1b& picture, const cv::Mat1f& matches) {
  constexpr float kEdgeDoubt = 0.3F;  // of the step, since the side may be the wrong one
  Disparity full{cv::Mat1f(picture.size()), cv::Mat1f(picture.size())};
  const auto round = [](int at, int side) {
    return std::array{at / 2, std::min(at + 1, side - 1) / 2};
  };
  for (int y = 0; y < picture.rows; ++y) {
    const auto ys = round(y, picture.rows);
    const float* const top = grid.value[ys[0]];
    const float* const bottom = grid.value[ys[1]];
    const float* const top_sigma = grid.sigma[ys[0]];
    const float* const bottom_sigma = grid.sigma[ys[1]];
    float* const value = full.value[y];
    float* const sigma = full.sigma[y];
    for (int x = 0, width = picture.cols; x < width; ++x) {
      const auto [a, b] = round(x, width);
      const float step = std::max(std::max(top[a], top[b]), std::max(bottom[a], bottom[b])) -
                         std::min(std::min(top[a], top[b]), std::min(bottom[a], bottom[b]));
      if (step < kEdgeStep) {
        value[x] = (top[a] + top[b] + bottom[a] + bottom[b]) / 4;
        sigma[x] = (top_sigma[a] + top_sigma[b] + bottom_sigma[a] + bottom_sigma[b]) / 4;
      } else {
        const cv::Point cell =
            likest_cell({{a, b}, ys}, grid.value, picture, {x, y}, matches(y, x));
        value[x] = grid.value(cell);
        sigma[x] = std::max(grid.sigma(cell), std::isfinite(step) ? kEdgeDoubt * step : 0);
      }
    }
  }
  return full;
}

}  // namespace

DisparityEstimator::DisparityEstimator(int count, const DepthOptions& options)
    : has_constant_sigma_(options.sigma == "quadratic"), evidence_(count) {
  require_device(options.device);
  if (!options.network) return;
  Model model = load_model(options.stereo_model, stereo_weights(), options.device);
  if (ChoiceNetwork::is_one(model)) {
    choice_network_.emplace(std::move(model), "disparity");
  } else {
    picture_network_.emplace(std::move(model));
  }
}

Disparity DisparityEstimator::find(const cv::Mat& left, const cv::Mat& right) {
  Disparity matches =
      picture_network_ ? picture_network_->run(left, right) : evidence_.match(left, right);
  matched_ = matches.value != kUnknownDisparity;
  // With no match at all there is nothing to fill in from.
  if (!choice_network_ || !cv::hasNonZero(matched_)) return matches;
  return at_full_size(choice_network_->run(evidence_.gather()), left, matches.value);
}

Disparity DisparityEstimator::estimate(const cv::Mat& left, const cv::Mat& right) {
  Disparity disparity = find(left, right);
  map_pixels(disparity.value, [](float value) { return std::max(value, 0.0F); }, disparity.value);
  if (has_constant_sigma_)
    disparity.sigma.setTo(kConstantSigma, disparity.value != kUnknownDisparity);
  return disparity;
}

}  // namespace sigmaslam
