#include "depth/hole_filling.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace sigmaslam {
namespace {

// A guess's sigma grows with the distance to the pixel that it copies, and with the step that the
// gap may hide.
constexpr float kFillSigma = 1;            // px
constexpr float kFillSigmaPerPixel = 0.1;  // px / px
constexpr float kFillSigmaPerStep = 0.15;  // px / px

void fill_row(float* value, float* sigma, int width) {
  for (int x = 0; x < width; ++x) {
    if (value[x] != kUnknownDisparity) continue;
    const int start = x;
    while (x < width && value[x] == kUnknownDisparity) ++x;
    if (start == 0 && x == width) return;
    const int before = start > 0 ? start - 1 : x;
    const int after = x < width ? x : before;
    const int source = value[before] <= value[after] ? before : after;
    const float least = std::max(sigma[source], kFillSigma) +
                        kFillSigmaPerStep * std::abs(value[before] - value[after]);
    for (int i = start; i < x; ++i) {
      value[i] = value[source];
      sigma[i] = least + kFillSigmaPerPixel * static_cast<float>(std::abs(i - source));
    }
  }
}

}  // namespace

void fill_holes(Disparity& disparity) {
  const cv::Mat holes = disparity.value == kUnknownDisparity;
  for (int y = 0; y < holes.rows; ++y) fill_row(disparity.value[y], disparity.sigma[y], holes.cols);
  // Rows guess alone, and a median makes them agree. A row with no match at all stays unknown.
  cv::Mat1f median;
  cv::medianBlur(disparity.value, median, 5);
  median.copyTo(disparity.value,
                holes & (median != kUnknownDisparity) & (disparity.value != kUnknownDisparity));
}

}  // namespace sigmaslam
