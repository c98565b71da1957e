#include "depth/depth_fusion.h"

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "depth/map_pixels.h"

namespace sigmaslam {
namespace {

constexpr float kAgreement = 2;  // sigmas of the difference
// Stereo sees thin and moving things that a sweep misses, so in a contradiction it is kept unless
// its sigma is this many times the other's.
constexpr float kStereoFavour = 2;

/// Both matchers' errors are even in inverse depth, and not in depth. 0 is unknown.
struct InverseDepth {
  float value = 0;
  float variance = 0;
};

InverseDepth join(InverseDepth stereo, InverseDepth multi_view) {
  const float gap = multi_view.value - stereo.value;
  const float total = stereo.variance + multi_view.variance;
  const float pull = stereo.variance / total;
  const InverseDepth mean{stereo.value + pull * gap, pull * multi_view.variance};

  // The one that is kept may be the wrong one, by the share of the variance that is its own.
  const bool keeps_stereo = stereo.variance < kStereoFavour * kStereoFavour * multi_view.variance;
  InverseDepth kept = keeps_stereo ? stereo : multi_view;
  kept.variance *= 1 + gap * gap / total;

  const InverseDepth both = gap * gap < kAgreement * kAgreement * total ? mean : kept;
  const InverseDepth one = stereo.value > 0 ? stereo : multi_view;
  return stereo.value > 0 && multi_view.value > 0 ? both : one;
}

/// Interpolated on a surface. At an edge or a hole it takes the nearest pixel.
void enlarge(const DepthImage& image, cv::Size size, cv::Mat1f& value, cv::Mat1f& sigma) {
  constexpr float kEdgeStep = 0.02F;  // of the value
  cv::Mat1f small(image.depth.size());
  map_pixels(small, [](float depth) { return depth > 0 ? 1 / depth : 0; }, image.depth);
  cv::Mat1f smooth;
  cv::resize(small, smooth, size, 0, 0, cv::INTER_LINEAR);
  cv::resize(small, value, size, 0, 0, cv::INTER_NEAREST_EXACT);
  const auto either = [](float nearest, float mean) {
    return std::abs(mean - nearest) < kEdgeStep * nearest ? mean : nearest;
  };
  map_pixels(value, either, value, smooth);
  cv::resize(image.sigma.mul(small.mul(small)), sigma, size, 0, 0, cv::INTER_NEAREST_EXACT);
}

}  // namespace

DepthImage fuse_depth(const DepthImage& stereo, const DepthImage& multi_view) {
  DepthImage fused{stereo.stamp, stereo.camera, stereo.body_from_camera, {}, {}, stereo.colour};
  enlarge(multi_view, stereo.depth.size(), fused.depth, fused.sigma);
  for (int y = 0, width = fused.depth.cols; y < fused.depth.rows; ++y) {
    const float* const own_depth = stereo.depth[y];
    const float* const own_sigma = stereo.sigma[y];
    float* const depth = fused.depth[y];
    float* const sigma = fused.sigma[y];
    for (int x = 0; x < width; ++x) {
      const float own = own_depth[x] > 0 ? 1 / own_depth[x] : 0;
      const float spread = own_sigma[x] * own * own;
      const InverseDepth joined = join({own, spread * spread}, {depth[x], sigma[x] * sigma[x]});
      depth[x] = joined.value > 0 ? 1 / joined.value : 0;
      sigma[x] = std::sqrt(joined.variance) * depth[x] * depth[x];
    }
  }
  return fused;
}

}  // namespace sigmaslam
