#include <algorithm>
#include <cmath>

#include "depth/depth_source.h"
#include "depth/disparity_estimator.h"
#include "depth/rectification.h"

namespace sigmaslam {
namespace {

// Equation 12 linearises 1 / disparity, which says nothing once infinity is this near.
constexpr float kLeastSigmasFromInfinity = 2;
// px. A surface too near for the search gets such guesses, which would clear the space it fills.
constexpr float kMostSigma = 4;

/// Vectors hold 16 disparities or a multiple, so the range is rounded to that.
int search_range(const RectifiedPair& pair, double nearest) {
  constexpr int kStep = 16;
  const double wanted = std::min(pair.camera.fx * pair.baseline / nearest, pair.camera.width / 3.0);
  return kStep * std::max(1, static_cast<int>(std::lround(wanted / kStep)));
}

class StereoDepth : public DepthSource {
 public:
  StereoDepth(const Rig& rig, const DepthOptions& options)
      : pair_(RectifiedPair::of(rig, options.max_pixels)),
        estimator_(search_range(pair_, options.nearest), options) {}

  DepthImage estimate(const Frame& frame) override {
    const View& left = frame.views.at(pair_.left_index);
    const View& right = frame.views.at(pair_.right_index);
    const cv::Mat3b colour = pair_.left.colour(left);
    const Disparity disparity =
        estimator_.takes_colour()
            ? estimator_.estimate(colour, pair_.right.colour(right))
            : estimator_.estimate(pair_.left.smooth(left.grey), pair_.right.smooth(right.grey));

    const cv::Size size = disparity.value.size();
    DepthImage image{frame.stamp,           pair_.camera,          pair_.body_from_left,
                     cv::Mat1f(size, 0.0F), cv::Mat1f(size, 0.0F), colour};
    const auto focal_baseline = static_cast<float>(pair_.camera.fx * pair_.baseline);
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        const float value = disparity.value(y, x);
        const float sigma = disparity.sigma(y, x);
        if (sigma > kMostSigma || value <= kLeastSigmasFromInfinity * sigma) continue;
        const int right_x = std::max(0, x - static_cast<int>(value));
        if (pair_.left.seen()(y, x) == 0 || pair_.right.seen()(y, right_x) == 0) continue;
        const float depth = focal_baseline / value;  // equation 12
        image.depth(y, x) = depth;
        image.sigma(y, x) = depth / value * sigma;
      }
    }
    return image;
  }

 private:
  RectifiedPair pair_;
  DisparityEstimator estimator_;
};

}  // namespace

std::unique_ptr<DepthSource> make_stereo_depth(const Rig& rig, const DepthOptions& options) {
  return std::make_unique<StereoDepth>(rig, options);
}

}  // namespace sigmaslam
