#include "depth/stereo_evidence.h"

#include <opencv2/imgproc.hpp>
#include <vector>

#include "depth/map_pixels.h"
#include "depth/row_sampling.h"

namespace sigmaslam {
namespace {

constexpr float kOtherSurface = 2;  // px of disparity

cv::Mat1b halved(const cv::Mat1b& picture) {
  cv::Mat1b half;
  cv::pyrDown(picture, half);
  const auto lacking = [](int side) { return -side & (NetworkInput::kGridStep - 1); };
  cv::copyMakeBorder(half, half, 0, lacking(half.rows), 0, lacking(half.cols),
                     cv::BORDER_REPLICATE);
  return half;
}

/// Its whole part is the cell of the right picture.
float right_cell(int x, float disparity) { return static_cast<float>(x) - disparity / 2 + 0.5F; }

/// For each right cell of a row, the nearest trusted match that lands on it; 0 for none.
void claim(const float* disparity, std::vector<float>& claims) {
  std::ranges::fill(claims, 0.0F);
  for (int x = 0; x < std::ssize(claims); ++x) {
    const float at = right_cell(x, disparity[x]);
    if (at < 0) continue;  // also where unknown
    float& nearest = claims[static_cast<int>(at)];
    nearest = std::max(nearest, disparity[x]);
  }
}

}  // namespace

/// The right picture where a disparity says, less the left, pixel against pixel: any window would
/// reach over an edge, and favour the foreground as the matcher does.
void StereoEvidence::measure_misfits() {
  const cv::Size size = input_.size();
  const cv::Mat1b left_cells = on_grid(left_, size);
  const auto gain = static_cast<float>((cv::mean(left_)[0] + 1) / (cv::mean(right_)[0] + 1));
  std::vector<float> right(right_.cols);
  std::vector<float> columns(size.width);
  for (int x = 0; x < size.width; ++x)
    columns[x] = static_cast<float>(std::min(2 * x, right_.cols - 1));
  for (int y = 0, width = size.width; y < size.height; ++y) {
    std::copy_n(right_[std::min(2 * y, right_.rows - 1)], right.size(), right.begin());
    const std::uint8_t* const left = left_cells[y];
    for (int index = 0; index < NetworkInput::kCandidates; ++index) {
      const float* const shift = input_.candidate(index)[y];
      float* __restrict const out = input_.cue(NetworkInput::kCostCues + index)[y];
      for (int x = 0; x < width; ++x) out[x] = columns[x] - shift[x];
      sample_row(right, {out, out + width});
      for (int x = 0; x < width; ++x) out[x] = gain * out[x] - static_cast<float>(left[x]);
    }
  }
}

/// A cost is the misfit in brightness. It is -1 for a point that the right camera could not see,
/// which explains why it found no match, and is raised for one that would hide a trusted match.
void StereoEvidence::price_candidates() {
  constexpr float kHidingCost = 1.5F;
  constexpr float kUnlikeExposure = 20;  // grey levels; a larger misfit has another cause
  const cv::Size exposure_window(17, 17);
  const cv::Size size = input_.size();
  measure_misfits();
  const cv::Mat1f capped(size);
  const auto cap = [&](float misfit) {
    return std::min(std::max(misfit, -kUnlikeExposure), kUnlikeExposure);
  };
  map_pixels(capped, cap, input_.cue(NetworkInput::kCostCues + NetworkInput::kOwn));
  cv::Mat1f offsets;
  cv::blur(capped, offsets, exposure_window);

  std::vector<float> claims(size.width);
  std::vector<float> claimed(size.width);
  for (int y = 0; y < size.height; ++y) {
    claim(grid_.trusted.value[y], claims);
    const float* const offset = offsets[y];
    for (int index = 0; index < NetworkInput::kCandidates; ++index) {
      const float* const disparity = input_.candidate(index)[y];
      float* __restrict const cost = input_.cue(NetworkInput::kCostCues + index)[y];
      for (int x = 0; x < size.width; ++x) {
        claimed[x] = claims[static_cast<int>(std::max(right_cell(x, disparity[x]), 0.0F))];
      }
      for (int x = 0; x < size.width; ++x) {
        const float lead = claimed[x] - disparity[x];
        const bool is_outside = disparity[x] > static_cast<float>(2 * x);
        const bool is_behind = lead > kOtherSurface;
        const bool is_in_front = lead < -kOtherSurface;
        const float hiding = claimed[x] > 0 && is_in_front ? kHidingCost : 0;
        const float seen = squash(std::abs(cost[x] - offset[x])) + hiding;
        cost[x] = is_outside || is_behind ? -1 : seen;
      }
    }
  }
}

const Disparity& StereoEvidence::match(const cv::Mat1b& left, const cv::Mat1b& right) {
  left_ = left;
  right_ = right;
  return matches_ = fine_.match(left, right);
}

const NetworkInput& StereoEvidence::gather() {
  const MatchEvidence& fine = fine_.evidence();
  grid_.picture = halved(left_);
  const cv::Size size = grid_.picture.size();
  grid_.trusted = {on_grid(matches_.value, size), on_grid(matches_.sigma, size)};
  on_grid(fine.winners.disparity, size).convertTo(grid_.winner, CV_32F);
  grid_.margin = on_grid(fine.winners.margin, size);

  // At half size, faint texture rises above the noise, and blur and misrectification matter less.
  const Disparity coarse = coarse_.match(grid_.picture, halved(right_));
  grid_.second_opinion = 2 * filled(coarse, cv::Mat1f(coarse_.evidence().winners.disparity));

  maker_.propose(grid_, input_);
  price_candidates();
  int next = NetworkInput::kMethodCues;
  map_pixels(input_.cue(next++), [](float sigma) { return sigma_cue(sigma); }, coarse.sigma);
  map_pixels(
      input_.cue(next++), [](float conflict) { return squash(conflict); },
      on_grid(fine.winners.conflict, size));
  map_pixels(
      input_.cue(next), [](float texture) { return squash(texture / 20); },
      on_grid(fine.fit.texture, size));
  return input_;
}

}  // namespace sigmaslam
