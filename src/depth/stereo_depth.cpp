#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "depth/depth_source.h"
#include "depth/disparity_estimator.h"
#include "depth/map_pixels.h"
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
    const cv::Mat1b grey = pair_.left.smooth(left.grey);
    const cv::Mat3b colour = pair_.left.colour(left, grey);
    const Disparity disparity = estimator_.takes_colour()
                                    ? estimator_.estimate(colour, pair_.right.colour(right))
                                    : estimator_.estimate(grey, pair_.right.smooth(right.grey));

    const cv::Size size = disparity.value.size();
    DepthImage image{frame.stamp,     pair_.camera,    pair_.body_from_left,
                     cv::Mat1f(size), cv::Mat1f(size), colour};
    const auto focal_baseline = static_cast<float>(pair_.camera.fx * pair_.baseline);
    const auto depth_of = [=](float value, float sigma, float seen) {
      const bool is_known =
          sigma <= kMostSigma && value > kLeastSigmasFromInfinity * sigma && seen > 0;
      const float depth = focal_baseline / value;  // equation 12
      return is_known ? depth : 0;
    };
    map_pixels(image.depth, depth_of, disparity.value, disparity.sigma, pair_.left.seen());
    if (!right_sees_all_) forget_unseen_by_right(disparity.value, image.depth);
    const auto sigma_of = [](float depth, float value, float sigma) {
      const float spread = depth / value * sigma;
      return depth > 0 ? spread : 0;
    };
    map_pixels(image.sigma, sigma_of, image.depth, disparity.value, disparity.sigma);
    return image;
  }

 private:
  void forget_unseen_by_right(const cv::Mat1f& disparity, cv::Mat1f& depth) const {
    for (int y = 0; y < depth.rows; ++y) {
      for (int x = 0; x < depth.cols; ++x) {
        if (depth(y, x) == 0) continue;
        const int right_x = std::max(0, x - static_cast<int>(disparity(y, x)));
        if (pair_.right.seen()(y, right_x) == 0) depth(y, x) = 0;
      }
    }
  }

  RectifiedPair pair_;
  bool right_sees_all_ = !cv::hasNonZero(~pair_.right.seen());
  DisparityEstimator estimator_;
};

}  // namespace

std::unique_ptr<DepthSource> make_stereo_depth(const Rig& rig, const DepthOptions& options) {
  return std::make_unique<StereoDepth>(rig, options);
}

}  // namespace sigmaslam
