#include "depth/candidates.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "depth/hole_filling.h"

#include "depth/map_pixels.h"

namespace sigmaslam {
namespace {

constexpr float kSteepestSlope = 1;  // steps a cell; more is an edge
constexpr int kSlopeWindow = 21;     // cells
constexpr float kSpreadCells = 30;   // over which a weight fades by 1 / e
constexpr float kSpreadGreys = 12;   // the contrast that fades it as much

/// How much of a sum passes between two neighbours, by their contrast.
std::array<float, 256> passing_shares() {
  std::array<float, 256> shares{};
  for (int contrast = 0; contrast < 256; ++contrast) {
    shares[contrast] = std::exp(-1 / kSpreadCells - static_cast<float>(contrast) / kSpreadGreys);
  }
  return shares;
}

/// A recursive filter down and then up the columns (Gastal and Oliveira's domain transform).
void spread_along_columns(const cv::Mat1b& picture, cv::Mat1f& sums, cv::Mat1f& weights) {
  static const std::array<float, 256> shares = passing_shares();
  std::vector<float> passing(picture.cols);
  const auto blend = [&](int y, int from) {
    const std::uint8_t* const here = picture[y];
    const std::uint8_t* const there = picture[from];
    const int width = picture.cols;
    for (int x = 0; x < width; ++x) passing[x] = shares[std::abs(here[x] - there[x])];
    for (cv::Mat1f* const image : {&sums, &weights}) {
      float* const to = (*image)[y];
      const float* const source = (*image)[from];
      for (int x = 0; x < width; ++x) to[x] += passing[x] * (source[x] - to[x]);
    }
  };
  for (int y = 1; y < picture.rows; ++y) blend(y, y - 1);
  for (int y = picture.rows - 2; y >= 0; --y) blend(y, y + 1);
}

void describe_cells(const GridMatches& matches, NetworkInput& input) {
  int next = NetworkInput::kCellCues;
  cv::Mat1b around;
  cv::blur(matches.picture, around, {5, 5});
  const auto detail = [](float grey, float mean) { return squash((grey - mean) / 2); };
  map_pixels(input.cue(next++), detail, matches.picture, around);
  map_pixels(input.cue(next++), [](float grey) { return grey / 128 - 1; }, matches.picture);
  cv::morphologyEx(matches.picture, around, cv::MORPH_GRADIENT, cv::Mat());
  map_pixels(input.cue(next++), [](float range) { return squash(range) - 1; }, around);
  map_pixels(input.cue(next++), [](float s) { return sigma_cue(s); }, matches.trusted.sigma);
  map_pixels(input.cue(next++), [](float margin) { return squash(margin) - 1; }, matches.margin);
  const auto size = [](float value) { return squash(value) - 1; };
  map_pixels(input.cue(next), size, input.candidate(NetworkInput::kBase));
}

}  // namespace

cv::Mat1f filled(const Disparity& trusted, const cv::Mat1f& fallback) {
  Disparity guessed{trusted.value.clone(), trusted.sigma.clone()};
  fill_holes(guessed);
  const auto either = [](float value, float other) {
    return value == kUnknownDisparity ? other : value;
  };
  map_pixels(guessed.value, either, guessed.value, fallback);
  return guessed.value;
}

void spread_within_edges(const cv::Mat1b& picture, cv::Mat1f values, cv::Mat1f weights) {
  cv::multiply(values, weights, values);
  spread_along_columns(picture, values, weights);
  cv::Mat1f turned_values = values.t();
  cv::Mat1f turned_weights = weights.t();
  spread_along_columns(picture.t(), turned_values, turned_weights);
  cv::transpose(turned_values, values);
  cv::transpose(turned_weights, weights);
  spread_along_columns(picture, values, weights);
  cv::divide(values, weights, values);
}

void CandidateMaker::average_surfaces(const GridMatches& matches, const cv::Mat1f& base) {
  const Disparity& trusted = matches.trusted;
  weight_.create(base.size());
  const auto weight = [](float sigma) { return 1 / (sigma * sigma + 0.01F) + kVanishingWeight; };
  map_pixels(weight_, weight, trusted.sigma);
  background_ = filled(trusted, matches.winner);
  window_.set_disparity(trusted.value);
  weight_.copyTo(window_.values());
  window_.sum(total_);
  cv::multiply(weight_, background_, window_.values());
  window_.sum(sum_);
  const auto mean = [](float sum, float total, float other) {
    return total > 0 ? sum / total : other;
  };
  map_pixels(base, mean, sum_, total_, background_);
}

void CandidateMaker::measure_slopes(const cv::Mat1f& trusted) {
  constexpr float kLeastShare = 0.02F;  // of a window; with fewer steps a slope shrinks to 0
  const cv::Size window(kSlopeWindow, kSlopeWindow);
  for (int axis = 0; axis < 2; ++axis) {
    const cv::Point next(1 - axis, axis);
    const cv::Rect first({}, trusted.size() - cv::Size(next));
    step_.create(trusted.size());
    step_ = kUnknownDisparity;
    cv::subtract(trusted(first + next), trusted(first), step_(first));
    // Steps near the limit are often the foot of an edge, and count for little.
    const auto weight = [](float step) {
      return std::abs(step) < kSteepestSlope ? 1 - std::abs(step) / kSteepestSlope : 0;
    };
    map_pixels(total_, weight, step_);
    const auto weighted = [](float step, float share) { return share > 0 ? step * share : 0; };
    map_pixels(sum_, weighted, step_, total_);
    cv::blur(sum_, step_, window);
    cv::blur(total_, sum_, window);
    slopes_.at(axis).create(trusted.size());
    const auto slope = [](float sum, float share) { return sum / (share + kLeastShare); };
    map_pixels(slopes_.at(axis), slope, step_, sum_);
  }
}

/// Carries the plane of the nearest solid cell along a row or a column. That cell is at least two
/// away, so that a foreground that has spread over its edge meets the background's plane too.
void CandidateMaker::extrapolate(const cv::Mat1b& picture, int direction, NetworkInput& input) {
  constexpr int kLeastDistance = 2;
  constexpr int kNone = 1 << 20;
  const bool along_rows = direction < 2;
  const int sign = direction % 2 == 0 ? 1 : -1;
  const int width = picture.cols;
  const int stride = sign * (along_rows ? 1 : width);
  const int length = along_rows ? width : picture.rows;
  const float* const base = input.candidate(NetworkInput::kBase)[0];
  const float* const slope = slopes_.at(along_rows ? 0 : 1)[0];
  const std::uint8_t* const grey = picture.data;
  const std::uint8_t* const solid = solid_.data;
  const cv::Mat1f distances = input.cue(NetworkInput::kDistanceCues + direction);
  const cv::Mat1f contrasts = input.cue(NetworkInput::kContrastCues + direction);
  auto* const value = input.candidate(NetworkInput::kExtrapolated + direction).ptr<float>();
  auto* const distance = cv::Mat1f(distances).ptr<float>();
  auto* const contrast = cv::Mat1f(contrasts).ptr<float>();

  std::vector<int> ages(along_rows ? picture.rows : width, kNone);
  for (int row = 0; row < picture.rows; ++row) {
    const int y = sign > 0 ? row : picture.rows - 1 - row;
    for (int column = 0; column < width; ++column) {
      const int x = sign > 0 ? column : width - 1 - column;
      const int at = y * width + x;
      const bool has_room = (along_rows ? column : row) >= kLeastDistance;
      int& age = ages[along_rows ? y : x];
      age = has_room && solid[at - kLeastDistance * stride] != 0 ? kLeastDistance : age + 1;
      const int away = age < length ? age : 0;
      const int source = at - away * stride;
      value[at] = std::max(0.0F, base[source] + slope[source] * static_cast<float>(sign * away));
      distance[at] = static_cast<float>(away);
      contrast[at] = static_cast<float>(std::abs(grey[at] - grey[source]));
    }
  }
  map_pixels(distances, [](float away) { return away > 0 ? squash(away) - 1 : 2; }, distances);
  map_pixels(contrasts, [](float greys) { return squash(greys / 2); }, contrasts);
}

void CandidateMaker::propose(const GridMatches& matches, NetworkInput& input) {
  input.create(matches.picture.size());
  const cv::Mat1f& trusted = matches.trusted.value;
  const cv::Mat1f base = input.candidate(NetworkInput::kBase);
  average_surfaces(matches, base);
  const auto own = [](float value, float winner) {
    return value == kUnknownDisparity ? winner : value;
  };
  map_pixels(input.candidate(NetworkInput::kOwn), own, trusted, matches.winner);

  cv::erode(trusted != kUnknownDisparity, solid_, cv::Mat());
  measure_slopes(trusted);
  for (int direction = 0; direction < 4; ++direction) {
    extrapolate(matches.picture, direction, input);
  }
  background_.copyTo(input.candidate(NetworkInput::kInterpolated));
  spread_within_edges(matches.picture, input.candidate(NetworkInput::kInterpolated), weight_);
  matches.second_opinion.copyTo(input.candidate(NetworkInput::kSecondOpinion));

  const auto difference = [](float value, float from) { return squash(3 * (value - from)); };
  for (int index = 1; index < NetworkInput::kCandidates; ++index) {
    map_pixels(input.cue(NetworkInput::kDifferenceCues + index - 1), difference,
               input.candidate(index), base);
  }
  describe_cells(matches, input);
}

}  // namespace sigmaslam
