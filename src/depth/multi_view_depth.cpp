#include "depth/multi_view_depth.h"

#include <opencv2/imgproc.hpp>

#include "base/quantile.h"
#include "depth/network.h"
#include "depth/rectification.h"
#include "depth/view_history.h"
#include "depth/weights.h"

namespace sigmaslam {
namespace {

constexpr double kFirstSceneDepth = 3;  // m
constexpr float kMostLogSigma = 0.5F;   // equation 14 linearises, which says nothing beyond this
constexpr double kMostLandmarkSigma = 0.1;  // of its depth

struct IdealView {
  int index = 0;  // in the rig
  Pinhole camera;
  Pose body_from_camera;
};

IdealView ideal_view(const Rig& rig, const DepthOptions& options) {
  IdealView view;
  const bool has_pair = find_stereo_pair(rig).has_value();
  if (has_pair) {
    const RectifiedPair pair = RectifiedPair::of(rig, options.max_pixels);
    view = {pair.left_index, pair.camera, pair.body_from_left};
  } else {
    const RigCamera& first = rig.cameras.at(0);
    view = {0, fit_pinhole(first.model, Rotation(), options.max_pixels), first.body_from_camera};
  }
  const double pixels = options.max_pixels / (has_pair ? 8.0 : 4.0);
  const double scale = std::min(1.0, std::sqrt(pixels / view.camera.width / view.camera.height));
  const auto side = [&](int full) {
    constexpr int kStep = NetworkInput::kGridStep;
    return kStep * std::max(1, static_cast<int>(std::lround(scale * full / kStep)));
  };
  view.camera = view.camera.resized(side(view.camera.width), side(view.camera.height));
  return view;
}

}  // namespace

struct MultiViewDepth::State {
  State(const Rig& rig, const DepthOptions& options)
      : view(ideal_view(rig, options)),
        resampler(
            rig.cameras[view.index].model,
            rig.cameras[view.index].body_from_camera.so3().inverse() * view.body_from_camera.so3(),
            view.camera),
        seen(resampler.seen().clone()),
        has_constant_sigma(options.sigma == "quadratic"),
        history(view.camera),
        matcher(view.camera) {
    if (const cv::Mat1b& mask = rig.cameras[view.index].mask; !mask.empty()) {
      seen.setTo(0, resampler.smooth(mask != 0) < 255);
    }
    if (options.network) {
      network.emplace(load_model(options.multi_view_model, multi_view_weights(), options.device),
                      "log_depth");
    }
  }

  LogDepth sweep(const PosedPicture& reference, std::span<const PosedPicture> sources) {
    matcher.match(reference, sources);
    if (!network || !matcher.has_matches()) return matcher.matches();
    const Pose camera_from_world = reference.world_from_camera.inverse();
    std::vector<Vec3> points = landmarks;
    for (Vec3& point : points) point = camera_from_world * point;
    const Disparity found = network->run(matcher.gather(points));
    return {found.value, found.sigma};
  }

  /// Equation 14.
  void set_depth(const LogDepth& found, DepthImage& image) const {
    cv::exp(found.value, image.depth);
    cv::Mat1f log_sigma = found.sigma;
    if (has_constant_sigma) log_sigma = image.depth * (kConstantSigma / matcher.focal_baseline());
    image.depth.setTo(0, ~(log_sigma < kMostLogSigma) | (found.sigma == kUnknownDisparity) | ~seen);
    image.sigma = image.depth.mul(log_sigma);
    image.sigma.setTo(0, image.depth == 0);
  }

  void follow_scene_depth(const cv::Mat1f& depth) {
    constexpr int kStride = 13;
    constexpr std::size_t kFewest = 20;
    std::vector<float> known;
    for (int at = 0; at < static_cast<int>(depth.total()); at += kStride) {
      if (depth(at) > 0) known.push_back(depth(at));
    }
    if (known.size() >= kFewest) scene_depth = std::sqrt(scene_depth * quantile(known, 0.5));
  }

  IdealView view;
  Resampler resampler;
  cv::Mat1b seen;
  bool has_constant_sigma;
  ViewHistory history;
  MultiViewMatcher matcher;
  std::optional<ChoiceNetwork> network;
  std::vector<Vec3> landmarks;  // in the world
  double scene_depth = kFirstSceneDepth;
};

MultiViewDepth::MultiViewDepth(const Rig& rig, const DepthOptions& options)
    : state_(std::make_unique<State>(rig, options)) {}

MultiViewDepth::~MultiViewDepth() = default;

void MultiViewDepth::move_anchors(const KeyframePoses& anchors) {
  state_->history.move_anchors(anchors);
}

void MultiViewDepth::set_landmarks(const KeyframeRecord& keyframe,
                                   const Pose& world_from_keyframe) {
  const Pose world_from_odom = world_from_keyframe * keyframe.odom_from_body.inverse();
  state_->landmarks.clear();
  for (const KeyframeRecord::Point& each : keyframe.points) {
    const RayPoint& point = each.landmark.point;
    if (std::sqrt(each.landmark.covariance(2, 2)) < kMostLandmarkSigma * point.inverse_distance) {
      state_->landmarks.push_back(world_from_odom *
                                  Vec3(point.origin + point.axes.col(2) / point.inverse_distance));
    }
  }
}

void MultiViewDepth::forget() {
  state_->history.clear();
  state_->landmarks.clear();
}

DepthImage MultiViewDepth::estimate(const Frame& frame, const Estimate& estimate) {
  State& state = *state_;
  const View& taken = frame.views.at(state.view.index);
  const PosedPicture reference{SweepPicture::of(state.resampler.smooth(taken.grey), state.seen),
                               estimate.world_from_body * state.view.body_from_camera};
  const std::vector<PosedPicture> sources =
      state.history.choose(reference.world_from_camera, estimate.stamp, state.scene_depth);
  state.history.add(reference, estimate, state.scene_depth);

  DepthImage image{frame.stamp, state.view.camera, state.view.body_from_camera};
  if (sources.empty()) return image;
  state.set_depth(state.sweep(reference, sources), image);
  state.follow_scene_depth(image.depth);
  image.colour = state.resampler.colour(taken, reference.picture.grey);
  return image;
}

}  // namespace sigmaslam
