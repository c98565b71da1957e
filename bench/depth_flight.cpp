// Scores stereo depth on a recording whose truth/depth folder holds some of the left camera's true
// depth images, in millimetres and under the frames' names.
// Usage: bench_depth_flight RECORDING [MAX_PIXELS]

#include <fmt/format.h>

#include <ctime>
#include <opencv2/core.hpp>

#include "depth/depth_estimator.h"
#include "depth/disparity.h"
#include "depth_truth.h"
#include "eval/depth_scores.h"
#include "io/image_file.h"
#include "io/recording.h"

namespace sigmaslam {
namespace {

constexpr int kEvery = 4;  // of the true depth images

/// All the images, one under the other.
struct Stack {
  cv::Mat1f value, sigma, truth;

  void print(std::string_view what) const {
    const DepthScores s = score_depth(value, sigma, truth);
    fmt::println(
        "{:10} coverage {:.3f}  bad-1 {:.3f}  mean error {:.3f}  AbsRel {:.4f}  "
        "within 2 sigma {:.3f}  sparsification / constant {:.2f}",
        what, s.coverage, s.bad_1, s.mean_error, s.abs_rel, s.within_2_sigma,
        s.sparsification / s.constant_sparsification);
  }
};

void score_flight(const std::filesystem::path& folder, const DepthOptions& options) {
  const auto recording = open_recording({.path = folder});
  DepthEstimator estimator(recording->rig(), options);
  const auto pair = RectifiedPair::of(recording->rig(), options.max_pixels);
  const double focal_baseline = pair.camera.fx * pair.baseline;
  Stack depth;
  Stack disparity;
  int truths = 0;
  std::clock_t ticks = 0;
  while (const auto item = recording->next()) {
    const auto* pending = std::get_if<PendingFrame>(&*item);
    if (pending == nullptr) continue;
    const std::filesystem::path file = folder / "truth" / "depth" / pending->name;
    if (!std::filesystem::exists(file) || truths++ % kEvery != 0) continue;
    const Frame frame{pending->stamp, pending->decode(true)};
    ticks -= std::clock();
    const DepthImage image = estimator.estimate(frame);
    ticks += std::clock();

    cv::Mat1f metres;
    read_image(file).convertTo(metres, CV_32F, 1e-3);
    const cv::Mat1f truth = true_disparity(recording->rig(), pair, metres);
    const cv::Mat1f value = focal_baseline / image.depth;  // infinite where unknown
    disparity.value.push_back(value);
    disparity.sigma.push_back(cv::Mat1f(image.sigma.mul(value) / image.depth));
    disparity.truth.push_back(truth);
    depth.value.push_back(
        cv::Mat1f(image.depth.clone().setTo(kUnknownDisparity, image.depth == 0)));
    depth.sigma.push_back(image.sigma);
    depth.truth.push_back(cv::Mat1f(focal_baseline / truth));
  }
  const int images = depth.value.rows / pair.camera.height;
  fmt::println("{} images of {}x{}, {:.1f} ms of CPU each", images, pair.camera.width,
               pair.camera.height, 1e3 * static_cast<double>(ticks) / CLOCKS_PER_SEC / images);
  disparity.print("disparity");
  depth.print("depth");
}

}  // namespace
}  // namespace sigmaslam

int main(int argc, char** argv) {
  if (argc < 2) {
    fmt::println(stderr, "usage: {} RECORDING [MAX_PIXELS]", argv[0]);
    return 2;
  }
  cv::setNumThreads(0);
  sigmaslam::DepthOptions options;
  if (argc > 2) options.max_pixels = std::stoi(argv[2]);
  sigmaslam::score_flight(argv[1], options);
}
