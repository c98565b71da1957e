#include "depth/multi_view_matcher.h"

#include <opencv2/imgproc.hpp>

#include "depth/speckles.h"

#include "depth/map_pixels.h"

namespace sigmaslam {
namespace {

using plane_sweep::kPlanes;

// Plane i has a parallax of kKnee * (exp(kGrowth * i) - 1) pixels.
constexpr float kKnee = 16;
constexpr float kGrowth = 0.036F;
constexpr float kFarthestPlane = 0.25F;  // infinity has no logarithm

constexpr int kLeastPlaneMargin = 10;
constexpr int kLeastSweptPatch = 30;  // px

SweepSource source_of(const Pinhole& camera, const PosedPicture& source, const Pose& reference) {
  Mat3 intrinsics;
  intrinsics << camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1;
  Mat3 inverse;
  inverse << camera.back_project({1, 0}, 1) - camera.back_project({0, 0}, 1),
      camera.back_project({0, 1}, 1) - camera.back_project({0, 0}, 1),
      camera.back_project({0, 0}, 1);
  const Pose source_from_reference = source.world_from_camera.inverse() * reference;
  const Mat3 homography = intrinsics * source_from_reference.rotationMatrix() * inverse;
  const Vec3 epipole = intrinsics * source_from_reference.translation();
  return {source.picture.quads, cv::Matx33d(homography.data()).t(), cv::Vec3d(epipole.data())};
}

/// The costs of a row, each blended with its four neighbours and scaled to the matcher's penalties.
void blended_row(const cv::Mat1b& costs, int y, std::uint8_t* __restrict out) {
  const std::uint8_t* const above = costs[std::max(y - 1, 0)];
  const std::uint8_t* const below = costs[std::min(y + 1, costs.rows - 1)];
  const std::uint8_t* const here = costs[y];
  const auto mean = [](std::uint8_t a, std::uint8_t b) -> std::uint8_t { return (a + b + 1) >> 1; };
  for (int at = 0, last = costs.cols - kPlanes; at <= last; at += kPlanes) {
    const std::uint8_t* const before = here + std::max(at - kPlanes, 0);
    const std::uint8_t* const after = here + std::min(at + kPlanes, last);
    for (int i = 0; i < kPlanes; ++i) {
      const std::uint8_t around =
          mean(mean(above[at + i], below[at + i]), mean(before[i], after[i]));
      out[at + i] = mean(around, here[at + i]) >> 2;
    }
  }
}

}  // namespace

float MultiViewMatcher::plane_of(double depth) const {
  return std::log1p(static_cast<float>(focal_baseline_ / depth) / kKnee) / kGrowth;
}

void MultiViewMatcher::to_log_depths(cv::Mat1f planes) const {
  const auto growth = [](float plane) {
    return kGrowth * std::min(std::max(plane, kFarthestPlane), 2.0F * kPlanes);
  };
  map_pixels(planes, growth, planes);
  cv::exp(planes, planes);
  const auto depth = [focal_baseline = static_cast<float>(focal_baseline_)](float grown) {
    return focal_baseline / (kKnee * (grown - 1));
  };
  map_pixels(planes, depth, planes);
  cv::log(planes, planes);
}

void MultiViewMatcher::measure_parallax() {
  views_ = cv::Mat1f(grid_.winner.size(), 0.0F);
  parallax_ = cv::Mat1f(grid_.winner.size(), 0.0F);
  const cv::Mat1f inverse_depths(grid_.winner.size());
  map_pixels(
      inverse_depths, [&](float plane) { return inverse_depths_[static_cast<int>(plane)]; },
      grid_.winner);
  const auto right = static_cast<float>(views_.cols - 1);
  const auto bottom = static_cast<float>(views_.rows - 1);
  for (const SweepSource& source : sources_) {
    const cv::Matx33f h = source.homography;
    const cv::Vec3f epipole = source.epipole;
    for (int y = 0, width = views_.cols; y < views_.rows; ++y) {
      const cv::Vec3f start = h * cv::Vec3f(0, static_cast<float>(y), 1);
      const float* const inverse_depth = inverse_depths[y];
      float* __restrict const views = views_[y];
      float* __restrict const parallax = parallax_[y];
      for (int x = 0; x < width; ++x) {
        const auto along = [&](int axis) {
          return start[axis] + h(axis, 0) * static_cast<float>(x) +
                 inverse_depth[x] * epipole[axis];
        };
        const float scale = 1 / along(2);
        const float u = along(0) * scale;
        const float v = along(1) * scale;
        const float rate_u = (epipole[0] - u * epipole[2]) * scale;
        const float rate_v = (epipole[1] - v * epipole[2]) * scale;
        const bool is_seen = scale > 0 && u >= 1 && u < right && v >= 1 && v < bottom;
        views[x] += is_seen ? 1 : 0;
        parallax[x] += is_seen ? rate_u * rate_u + rate_v * rate_v : 0;
      }
    }
  }
  cv::sqrt(parallax_ / (focal_baseline_ * focal_baseline_), parallax_);
}

/// One parabola for each surface's window: a pixel votes for the vertex of its own, with its
/// curvature as the weight. The sigma falls with the curvature and rises with the remaining cost.
void MultiViewMatcher::refine_winners() {
  constexpr float kFlatCurvature = 4;  // a blank area averages its winners
  constexpr float kSigmaGain = 0.05F;
  constexpr float kLeastSigma = 0.1F;  // planes
  cv::Mat1f& plane = grid_.trusted.value;
  std::array<cv::Mat1f, 3> terms;  // curvature, vote, cost
  for (cv::Mat1f& term : terms) term = cv::Mat1f(plane.size(), 0.0F);
  for (int y = 0; y < plane.rows; ++y) {
    for (int x = 0; x < plane.cols; ++x) {
      if (plane(y, x) == kUnknownDisparity) continue;
      const int middle = std::max(static_cast<int>(plane(y, x)), 1);
      const std::uint8_t* const cost = &costs_(y, x * kPlanes + middle);
      const auto curvature = static_cast<float>(cost[-1] + cost[1] - 2 * cost[0]);
      const float weight = std::max(curvature, 0.0F) + kFlatCurvature;
      const float step = static_cast<float>(cost[-1] - cost[1]) / (2 * weight);
      terms[0](y, x) = weight;
      terms[1](y, x) = weight * (static_cast<float>(middle) + std::clamp(step, -1.5F, 1.5F));
      terms[2](y, x) = cost[0];
    }
  }
  window_.set_disparity(plane);
  for (cv::Mat1f& term : terms) {
    term.copyTo(window_.values());
    window_.sum(term);
  }
  const auto vertex = [](float weight, float vote) {
    return weight > 0 ? std::max(vote / weight, 0.0F) : kUnknownDisparity;
  };
  map_pixels(plane, vertex, terms[0], terms[1]);
  const auto sigma = [](float weight, float cost, float margin) {
    const float doubt = 1 + 30 / (margin + 2);
    return weight > 0 ? kLeastSigma + kSigmaGain * doubt * cost / weight : kUnknownDisparity;
  };
  grid_.trusted.sigma.create(plane.size());
  map_pixels(grid_.trusted.sigma, sigma, terms[0], terms[2], grid_.margin);
}

void MultiViewMatcher::match(const PosedPicture& reference, std::span<const PosedPicture> sources) {
  sources_.clear();
  focal_baseline_ = 0;
  for (const PosedPicture& source : sources) {
    sources_.push_back(source_of(camera_, source, reference.world_from_camera));
    const Vec3 baseline =
        source.world_from_camera.translation() - reference.world_from_camera.translation();
    focal_baseline_ = std::max(focal_baseline_, camera_.fx * baseline.norm());
  }
  for (int plane = 0; plane < kPlanes; ++plane) {
    inverse_depths_[plane] = static_cast<float>(
        kKnee * std::expm1(kGrowth * static_cast<float>(plane)) / focal_baseline_);
  }
  sweep_planes(reference.picture.detail, sources_, inverse_depths_, costs_);

  grid_.picture = reference.picture.grey;
  const auto row = [&](int y, std::uint8_t* out) { blended_row(costs_, y, out); };
  const Winners winners = find_winners(grid_.picture, kPlanes, row, scratch_);
  winners.disparity.convertTo(grid_.winner, CV_32F);
  grid_.margin = winners.margin;
  measure_parallax();

  const auto trusted = [](float winner, float margin, float views) {
    return winner < kPlanes - 1 && margin >= kLeastPlaneMargin && views > 0 ? winner
                                                                            : kUnknownDisparity;
  };
  grid_.trusted.value.create(grid_.winner.size());
  map_pixels(grid_.trusted.value, trusted, grid_.winner, grid_.margin, views_);
  remove_speckles(grid_.trusted.value, kLeastSweptPatch);
  refine_winners();
}

bool MultiViewMatcher::has_matches() const {
  return cv::hasNonZero(grid_.trusted.value != kUnknownDisparity);
}

LogDepth MultiViewMatcher::matches() const {
  LogDepth depth{grid_.trusted.value.clone(), cv::Mat1f(views_.size())};
  to_log_depths(depth.value);
  const auto in_log_depth = [](float plane, float sigma) {
    return sigma * kGrowth / (1 - std::exp(-kGrowth * plane));
  };
  map_pixels(depth.sigma, in_log_depth, grid_.trusted.value, grid_.trusted.sigma);
  return depth;
}

/// Makes the landmarks the second opinion, and gives their weight at each pixel.
cv::Mat1f MultiViewMatcher::spread_landmarks(std::span<const Vec3> landmarks) {
  grid_.second_opinion = grid_.winner.clone();
  cv::Mat1f weights(grid_.winner.size(), kVanishingWeight);
  const cv::Rect2d picture(0, 0, weights.cols, weights.rows);
  for (const Vec3& landmark : landmarks) {
    const Vec2 pixel = camera_.project(landmark).array() + 0.5;
    if (landmark.z() <= 0 || !picture.contains(cv::Point2d(pixel.x(), pixel.y()))) continue;
    const cv::Point at(static_cast<int>(pixel.x()), static_cast<int>(pixel.y()));
    grid_.second_opinion(at) = plane_of(landmark.z());
    weights(at) = 1;
  }
  spread_within_edges(grid_.picture, grid_.second_opinion, weights);
  return weights;
}

const NetworkInput& MultiViewMatcher::gather(std::span<const Vec3> landmarks) {
  const cv::Mat1f support = spread_landmarks(landmarks);
  maker_.propose(grid_, input_);
  for (int index = 0; index < NetworkInput::kCandidates; ++index) {
    const cv::Mat1f candidate = input_.candidate(index);
    const float* const plane = candidate[0];
    float* const price = input_.cue(NetworkInput::kCostCues + index)[0];
    for (std::size_t i = 0, count = candidate.total(); i < count; ++i) {
      const float at = std::min(plane[i], kPlanes - 1.001F);
      const auto before = static_cast<int>(at);
      const std::uint8_t* const cost = costs_.data + i * kPlanes + before;
      const float rise = (at - static_cast<float>(before)) * static_cast<float>(cost[1] - cost[0]);
      price[i] = (static_cast<float>(cost[0]) + rise) / 64 - 1;
    }
    to_log_depths(candidate);
  }
  int next = NetworkInput::kMethodCues;
  map_pixels(input_.cue(next++), [](float weight) { return rough_log2(weight) / 10 + 2; }, support);
  map_pixels(
      input_.cue(next++), [](float rate) { return rough_log2(rate + 0.02F) / 2; }, parallax_);
  map_pixels(input_.cue(next), [](float views) { return rough_log2(views + 0.5F) / 2; }, views_);
  return input_;
}

}  // namespace sigmaslam
