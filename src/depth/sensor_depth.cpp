#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "depth/depth_source.h"
#include "depth/rectification.h"

namespace sigmaslam {
namespace {

constexpr float kNoiseFloor = 0.0015F;  // m
constexpr float kSidewaysNoise = 0.8F;  // px: how far from its pixel a depth may belong
constexpr float kSteepestSurface = 11;  // tan 85 degrees; a steeper step is an edge, not a surface
constexpr float kEdgeFactor = 3;        // on the sigma beside an edge or a hole

/// What a pixel's two neighbours along one axis say about it.
struct Neighbours {
  Neighbours(float before, float depth, float after, float edge_step) {
    for (const float other : {before, after}) {
      const float step = std::abs(other - depth);
      if (other > 0 && step < edge_step) {
        ++on_surface;
        slope += step;
      }
    }
    if (on_surface > 0) slope /= static_cast<float>(on_surface);
    flying = on_surface == 0 && before > 0 && after > 0 && (before < depth) == (depth < after);
  }

  int on_surface = 0;
  float slope = 0;      // m / px
  bool flying = false;  // in mid air between a near and a far surface
};

Pinhole ideal_view(const Camera& camera, int max_pixels) {
  if (!camera.is_ideal()) return fit_pinhole(camera, Rotation(), max_pixels);
  const double scale =
      std::min(1.0, std::sqrt(1.0 * max_pixels / camera.width() / camera.height()));
  return camera.intrinsics().resized(static_cast<int>(scale * camera.width()),
                                     static_cast<int>(scale * camera.height()));
}

class SensorDepth : public DepthSource {
 public:
  SensorDepth(const RigCamera& camera, int index, const DepthOptions& options)
      : index_(index),
        noise_(static_cast<float>(options.sensor_noise)),
        view_(ideal_view(camera.model, options.max_pixels)),
        body_from_camera_(camera.body_from_camera),
        resampler_(camera.model, Rotation(), view_) {}

  DepthImage estimate(const Frame& frame) override {
    const View& view = frame.views.at(index_);
    const cv::Size size(view_.width, view_.height);
    DepthImage image{frame.stamp,           view_,
                     body_from_camera_,     cv::Mat1f(size, 0.0F),
                     cv::Mat1f(size, 0.0F), resampler_.colour(view)};
    if (!view.depth.empty()) add_noise_model(resampler_.nearest(view.depth), image);
    return image;
  }

 private:
  void add_noise_model(const cv::Mat1f& measured, DepthImage& image) const {
    cv::Mat1f padded;
    cv::copyMakeBorder(measured, padded, 1, 1, 1, 1, cv::BORDER_REFLECT_101);
    const auto steepest = static_cast<float>(kSteepestSurface / view_.fx);
    for (int y = 0; y < measured.rows; ++y) {
      for (int x = 0; x < measured.cols; ++x) {
        const float depth = measured(y, x);
        if (!(depth > 0) || std::isinf(depth)) continue;
        const float axial = kNoiseFloor + noise_ * depth * depth;
        const float edge_step = steepest * depth + 3 * axial;
        const Neighbours across(padded(y + 1, x), depth, padded(y + 1, x + 2), edge_step);
        const Neighbours down(padded(y, x + 1), depth, padded(y + 2, x + 1), edge_step);
        const int on_surface = across.on_surface + down.on_surface;
        if (across.flying || down.flying || on_surface == 0) continue;
        const float slope_squared = across.slope * across.slope + down.slope * down.slope;
        image.depth(y, x) = depth;
        image.sigma(y, x) =
            (on_surface < 4 ? kEdgeFactor : 1) *
            std::sqrt(axial * axial + kSidewaysNoise * kSidewaysNoise * slope_squared);
      }
    }
  }

  int index_;
  float noise_;
  Pinhole view_;
  Pose body_from_camera_;
  Resampler resampler_;
};

}  // namespace

std::unique_ptr<DepthSource> make_sensor_depth(const Rig& rig, int camera,
                                               const DepthOptions& options) {
  return std::make_unique<SensorDepth>(rig.cameras[camera], camera, options);
}

}  // namespace sigmaslam
