#include "depth/speckles.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "depth/disparity.h"

namespace sigmaslam {
namespace {

/// Joined pixels along a row; a node of a union-find forest.
struct Run {
  int y = 0;
  int start = 0;
  int end = 0;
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

void remove_speckles(cv::Mat1f& disparity, int least_pixels) {
  std::vector<Run> runs;
  int above = 0;  // the first run of the previous row that may still touch a new one
  for (int y = 0, width = disparity.cols; y < disparity.rows; ++y) {
    const float* const row = disparity[y];
    const int row_start = static_cast<int>(runs.size());
    for (int x = 0; x < width;) {
      const int start = x++;
      if (row[start] == kUnknownDisparity) continue;
      while (x < width && joined(row[x], row[x - 1])) ++x;
      const int run = static_cast<int>(runs.size());
      runs.push_back({y, start, x, run, x - start});
      while (above < row_start && runs[above].end <= start) ++above;
      for (int other = above; other < row_start && runs[other].start < x; ++other) {
        const float* const upper = disparity[y - 1];
        const int end = std::min(x, runs[other].end);
        int i = std::max(start, runs[other].start);
        while (i < end && !joined(row[i], upper[i])) ++i;
        if (i < end) unite(runs, run, other);
      }
    }
    above = row_start;
  }
  // A parent comes before its children, so one pass hands each patch's size down.
  for (Run& run : runs) {
    run.pixels = runs[run.parent].pixels;
    if (run.pixels >= least_pixels) continue;
    std::fill(disparity[run.y] + run.start, disparity[run.y] + run.end, kUnknownDisparity);
  }
}

}  // namespace sigmaslam
