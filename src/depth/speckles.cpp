#include "depth/speckles.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "depth/disparity.h"

namespace sigmaslam {
namespace {

/// Joined pixels along a row; a node of a union-find forest.
struct Run {
  int parent = 0;
  int pixels = 0;  // at a root, of the whole patch
};

int root_of(std::vector<Run>& runs, int run) {
  while (runs[run].parent != run) run = runs[run].parent = runs[runs[run].parent].parent;
  return run;
}

void unite(std::vector<Run>& runs, int a, int b) {
  const auto [first, second] = std::minmax({root_of(runs, a), root_of(runs, b)});
  if (first == second) return;
  runs[second].parent = first;
  runs[first].pixels += runs[second].pixels;
}

bool joined(float a, float b) { return std::abs(a - b) <= 1; }

}  // namespace

cv::Mat1f remove_speckles(cv::Mat1f& disparity, int least_pixels) {
  std::vector<Run> runs(1);  // run 0 holds the unknown pixels, and has no size
  cv::Mat1i run_of(disparity.size(), 0);
  for (int y = 0; y < disparity.rows; ++y) {
    const float* const row = disparity[y];
    for (int x = 0; x < disparity.cols;) {
      const int start = x++;
      if (row[start] == kUnknownDisparity) continue;
      while (x < disparity.cols && joined(row[x], row[x - 1])) ++x;
      const int run = static_cast<int>(runs.size());
      runs.push_back({run, x - start});
      std::fill(run_of[y] + start, run_of[y] + x, run);
      for (int i = start, last_above = 0; y > 0 && i < x; ++i) {
        const int above = run_of(y - 1, i);
        if (above == last_above || !joined(row[i], disparity(y - 1, i))) continue;
        unite(runs, run, above);
        last_above = above;
      }
    }
  }
  // A parent comes before its children, so one pass hands each patch's size down.
  for (Run& run : runs) run.pixels = runs[run.parent].pixels;
  cv::Mat1f sizes(disparity.size());
  for (int y = 0; y < disparity.rows; ++y) {
    for (int x = 0; x < disparity.cols; ++x) {
      const int pixels = runs[run_of(y, x)].pixels;
      sizes(y, x) = static_cast<float>(pixels);
      if (pixels < least_pixels) disparity(y, x) = kUnknownDisparity;
    }
  }
  return sizes;
}

}  // namespace sigmaslam
