// Scores stereo, multi-view and fused depth on a recording whose truth/depth folder holds some of
// the left camera's true depth images, in millimetres and under the frames' names. Multi-view depth
// gets every third frame, at the given poses, and no landmarks.
// Usage: bench_depth_flight RECORDING POSES [depth.KEY=VALUE]...

#include <fmt/format.h>

#include <ctime>
#include <opencv2/imgproc.hpp>

#include "depth/depth_estimator.h"
#include "depth/depth_fusion.h"
#include "depth/disparity.h"
#include "depth/multi_view_depth.h"
#include "depth_truth.h"
#include "eval/depth_scores.h"
#include "io/image_file.h"
#include "io/recording.h"
#include "io/trajectory_file.h"

namespace sigmaslam {
namespace {

constexpr int kEvery = 6;   // of the true depth images
constexpr int kStride = 3;  // frames
constexpr int kRunIn = 8;   // views before a scored one

/// One source's images, one under the other, and the time that they took.
struct Stack {
  template <class Work>
  DepthImage add(const cv::Mat1f& true_depth, const Work& work) {
    ticks -= std::clock();
    DepthImage image = work();
    ticks += std::clock();
    ++images;
    if (image.depth.empty()) image.depth = image.sigma = cv::Mat1f(1, 1, 0.0F);
    const auto sampled = [&](const cv::Mat1f& values) {  // every ninth pixel is plenty
      cv::Mat1f result;
      cv::resize(values, result, true_depth.size(), 0, 0, cv::INTER_NEAREST_EXACT);
      cv::resize(result, result, result.size() / 3, 0, 0, cv::INTER_NEAREST_EXACT);
      return result;
    };
    cv::Mat1f known = sampled(image.depth);
    depth.push_back(cv::Mat1f(known.setTo(kUnknownDisparity, known == 0)));
    sigma.push_back(sampled(image.sigma));
    truth.push_back(sampled(true_depth));
    return image;
  }

  void print(std::string_view what, const cv::Mat1b& common) const {
    const DepthScores s = score_depth(depth, sigma, truth);
    const double shared = score_depth(depth, {}, truth.clone().setTo(0, ~common)).abs_rel;
    const double near = cv::countNonZero(cv::abs(depth - truth) < 0.05 * truth) / (1.0 * s.pixels);
    fmt::println(
        "{:10} coverage {:.3f}  within 5% {:.3f}  AbsRel {:.4f}, where all know {:.4f}  "
        "within 2 sigma {:.3f}  sparsification / constant {:.2f}  {:.1f} ms",
        what, s.coverage, near, s.abs_rel, shared, s.within_2_sigma,
        s.sparsification / s.constant_sparsification,
        1e3 * static_cast<double>(ticks) / CLOCKS_PER_SEC / images);
  }

  cv::Mat1f depth, sigma, truth;
  std::clock_t ticks = 0;
  int images = 0;
};

void score_flight(const std::filesystem::path& folder, const Trajectory& poses,
                  const DepthOptions& options) {
  const auto recording = open_recording({.path = folder});
  const Rig& rig = recording->rig();
  DepthEstimator estimator(rig, options);
  MultiViewDepth sweep(rig, options);
  const auto pair = RectifiedPair::of(rig, options.max_pixels);
  std::vector<PendingFrame> frames;
  while (const auto item = recording->next()) {
    const auto* frame = std::get_if<PendingFrame>(&*item);
    if (frame != nullptr && pose_at(poses, frame->stamp, kSecond)) frames.push_back(*frame);
  }
  const auto decoded = [&](int i) { return Frame{frames[i].stamp, frames[i].decode(true)}; };
  const auto swept = [&](const Frame& frame) {
    const Pose pose = *pose_at(poses, frame.stamp, kSecond);
    return sweep.estimate(frame, {.stamp = frame.stamp, .world_from_body = pose});
  };

  Stack stereo, multi_view, fused;
  for (int i = kRunIn * kStride, truths = 0; i < std::ssize(frames); ++i) {
    const std::filesystem::path file = folder / "truth" / "depth" / frames[i].name;
    if (!std::filesystem::exists(file) || ++truths % kEvery != 0) continue;
    cv::Mat1f metres;
    read_image(file).convertTo(metres, CV_32F, 1e-3);
    const cv::Mat1f truth = pair.camera.fx * pair.baseline / true_disparity(rig, pair, metres);
    sweep.forget();
    for (int back = kRunIn; back > 0; --back) swept(decoded(i - back * kStride));
    const Frame frame = decoded(i);
    const DepthImage own = stereo.add(truth, [&] { return estimator.estimate(frame); });
    const DepthImage other = multi_view.add(truth, [&] { return swept(frame); });
    fused.add(truth, [&] { return fuse_depth(own, other); });
  }
  fmt::println("{} images of {}x{}", stereo.images, pair.camera.width, pair.camera.height);
  const cv::Mat1b common =
      (stereo.depth != kUnknownDisparity) & (multi_view.depth != kUnknownDisparity);
  stereo.print("stereo", common);
  multi_view.print("multi-view", common);
  fused.print("fused", common);
}

}  // namespace
}  // namespace sigmaslam

int main(int argc, char** argv) {
  if (argc < 3) {
    fmt::println(stderr, "usage: {} RECORDING POSES [depth.KEY=VALUE]...", argv[0]);
    return 2;
  }
  cv::setNumThreads(0);
  cv::ipp::setUseIPP(false);  // as in the program
  sigmaslam::DepthOptions options;
  sigmaslam::OptionTable table;
  table.add_section("depth", options);
  for (int i = 3; i < argc; ++i) table.set(argv[i]);
  sigmaslam::score_flight(argv[1], sigmaslam::read_trajectory(argv[2]), options);
}
