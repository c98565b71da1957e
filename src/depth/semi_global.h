#pragma once

#include <cstdint>
#include <functional>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace sigmaslam {

/// The matcher's costs. They are small, so that all its sums saturate in single bytes.
namespace semi_global {

constexpr int kCensusRadius = 2;  // px
constexpr int kSlopeCap = 8;      // the most that unlike horizontal gradients add to the census
constexpr int kOutsideCost = 9;   // of a match beyond the right picture's edge
constexpr int kStepPenalty = 18;  // for neighbours one disparity apart
constexpr int kJumpPenalty = 60;  // for more than one, between pixels of equal brightness
constexpr int kJumpHalvedAt = 5;  // grey levels; depth tends to jump where brightness does

constexpr int jump_penalty(int contrast) {
  return kStepPenalty + (kJumpPenalty - kStepPenalty) * kJumpHalvedAt / (kJumpHalvedAt + contrast);
}

// Rows go in bands, which bounds the memory. The upward sweep starts some rows below its band.
constexpr int kBandRows = 64;
constexpr int kRunInRows = 12;

}  // namespace semi_global

/// The best whole disparity of each left pixel, and the evidence for it.
struct Winners {
  cv::Mat1w disparity;
  cv::Mat1b margin;    // how much more the best rival costs, more than one disparity away
  cv::Mat1b conflict;  // how much less the right pixel's own best match costs; 0 if they agree
};

/// The matcher's memory, which the caller keeps to save allocating it again.
struct SemiGlobalScratch {
  std::vector<std::uint8_t> band;
  cv::Mat1b left_planes, right_planes;
};

/// Semi-global matching of a rectified pair over disparities 0 .. count - 1. Each of four sweeps
/// covers a quadrant: a pixel hears the mean of the messages from the pixel before it in its row
/// and in its column.
Winners find_winners(const cv::Mat1b& left, const cv::Mat1b& right, int count,
                     SemiGlobalScratch& scratch);

/// Writes the costs of one row, pixel after pixel.
using CostRow = std::function<void(int y, std::uint8_t* costs)>;

/// The same for any costs. `count` is a multiple of 64, and the conflict means nothing.
Winners find_winners(const cv::Mat1b& picture, int count, const CostRow& cost_row,
                     SemiGlobalScratch& scratch);

}  // namespace sigmaslam
