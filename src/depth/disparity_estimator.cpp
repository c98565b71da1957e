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

/// The cells before and after a pixel along one axis; the same for a pixel that lies on one.
std::array<int, 2> cells_round(int at, int side) {
  return {at / 2, std::min(at + 1, side - 1) / 2};
}

/// Combines two rows of cells into one of pixels, by `join` of the cells round each.
template <class Join>
void spread_row(const float* top, const float* bottom, int width, const Join& join,
                float* __restrict out) {
  const int last = (width - 1) / 2;
  for (int x = 0; x < last; ++x) {
    out[2 * x] = join(top[x], bottom[x]);
    out[2 * x + 1] = join(join(top[x], bottom[x]), join(top[x + 1], bottom[x + 1]));
  }
  std::fill(out + 2 * last, out + width, join(top[last], bottom[last]));
}

/// Interpolates between the cells of one surface, and takes one side of an edge.
Disparity at_full_size(const Disparity& grid, const cv::Mat1b& picture, const cv::Mat1f& matches) {
  constexpr float kEdgeDoubt = 0.3F;  // of the step, since the side may be the wrong one
  const auto mean = [](float a, float b) { return (a + b) / 2; };
  const auto lesser = [](float a, float b) { return a < b ? a : b; };
  const auto greater = [](float a, float b) { return a > b ? a : b; };
  const int width = picture.cols;
  Disparity full{cv::Mat1f(picture.size()), cv::Mat1f(picture.size())};
  std::vector<float> low(width);
  std::vector<float> high(width);
  for (int y = 0; y < picture.rows; ++y) {
    const auto ys = cells_round(y, picture.rows);
    spread_row(grid.value[ys[0]], grid.value[ys[1]], width, mean, full.value[y]);
    spread_row(grid.sigma[ys[0]], grid.sigma[ys[1]], width, mean, full.sigma[y]);
    spread_row(grid.value[ys[0]], grid.value[ys[1]], width, lesser, low.data());
    spread_row(grid.value[ys[0]], grid.value[ys[1]], width, greater, high.data());
    for (int x = 0; x < width; ++x) {
      const float step = high[x] - low[x];
      if (step < kEdgeStep) continue;
      const cv::Point cell =
          likest_cell({cells_round(x, width), ys}, grid.value, picture, {x, y}, matches(y, x));
      full.value(y, x) = grid.value(cell);
      full.sigma(y, x) = std::max(grid.sigma(cell), std::isfinite(step) ? kEdgeDoubt * step : 0);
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
