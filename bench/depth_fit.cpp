// Fits the constants of src/depth/disparity_sigma.cpp on Middlebury's pairs and on the simulator.
// Usage: bench_depth_fit MIDDLEBURY_FOLDER

#include <fmt/ranges.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <filesystem>
#include <opencv2/imgproc.hpp>
#include <set>

#include "base/random.h"
#include "depth/depth_options.h"
#include "depth/stereo_matcher.h"
#include "depth_truth.h"
#include "io/image_file.h"
#include "sim/simulation.h"

namespace sigmaslam {
namespace {

constexpr int kSamplesPerPair = 4000;
constexpr double kErrorCap = 4;  // px; else a few wild matches would decide the whole fit
constexpr double kWithinTwoSigma = 0.95;

using Weights = Mat<SigmaCues::kCount + 1, 1>;

struct Sample {
  Weights log_cues;  // after a leading 1
  double error = 0;
};
using Samples = std::vector<Sample>;

void add_pair(const cv::Mat1b& left, const cv::Mat1b& right, const cv::Mat1f& truth, int count,
              Samples& samples) {
  StereoMatcher matcher(count);
  matcher.match(left, right);
  const MatchEvidence& evidence = matcher.evidence();
  const SigmaCues cues(evidence);
  Random random(samples.size());
  for (int i = 0; i < kSamplesPerPair; ++i) {
    const int at = random.below(static_cast<int>(left.total()));
    if (truth(at) == 0 || evidence.fit.disparity(at) == kUnknownDisparity) continue;
    Sample sample{Weights::Ones(), std::abs(evidence.fit.disparity(at) - truth(at))};
    for (int cue = 0; cue < SigmaCues::kCount; ++cue)
      sample.log_cues[cue + 1] = std::log(cues.at(at)[cue]);
    samples.push_back(sample);
  }
}

/// As a cheaper camera would take it.
cv::Mat1b degrade(const cv::Mat1b& picture, double gain, Random& random) {
  cv::Mat1b result;
  cv::GaussianBlur(picture, result, {}, 0.6);
  for (auto& grey : result)
    grey = cv::saturate_cast<std::uint8_t>(gain * grey + random.normal(1.2));
  return result;
}

Samples middlebury_samples(const std::filesystem::path& folder) {
  Samples samples;
  Random random(1);
  const std::set<std::filesystem::path> scenes(std::filesystem::directory_iterator(folder), {});
  for (const auto& scene : scenes) {
    const cv::Mat1b left = to_grey(read_image(scene / "view1.png"));
    const cv::Mat1b right = to_grey(read_image(scene / "view5.png"));
    cv::Mat1f truth;
    to_grey(read_image(scene / "disp1.png")).convertTo(truth, CV_32F, 1.0 / 3);
    constexpr int kCount = 96;
    add_pair(left, right, truth, kCount, samples);
    const double gain = random.uniform(0.5, 1.5);
    add_pair(degrade(left, gain, random), degrade(right, gain * random.uniform(0.8, 1.25), random),
             truth, kCount, samples);
  }
  return samples;
}

Samples simulated_samples() {
  Samples samples;
  for (int seed = 1; seed <= 12; ++seed) {
    const Simulation simulation({.seed = seed,
                                 .width = 752,
                                 .image_noise = 1.0 + seed % 3,
                                 .blank = seed % 4 == 0 ? "half" : "none",
                                 .exposure_step = {.start = 8, .length = 4},
                                 .exposure_step_gain = seed % 2 == 0 ? 2.2 : 0.5});
    const auto pair = RectifiedPair::of(simulation.rig(), DepthOptions().max_pixels);
    for (const std::size_t index : {40, 120, 200}) {
      const auto [frame, depth] = simulation.render(index);
      add_pair(pair.left.smooth(frame.views[0].grey), pair.right.smooth(frame.views[1].grey),
               true_disparity(simulation.rig(), pair, depth[0]), 64, samples);
    }
  }
  return samples;
}

/// Newton's method on the Laplace loss (equation 9), whose scale is exp(weights . log_cues).
Weights fit(const Samples& samples) {
  Weights weights = Weights::Zero();
  for (int iteration = 0; iteration < 30; ++iteration) {
    Mat<SigmaCues::kCount + 1, SigmaCues::kCount + 1> hessian = decltype(hessian)::Zero();
    Weights descent = Weights::Zero();
    for (const auto& [cues, error] : samples) {
      const double ratio = std::min(error, kErrorCap) / std::exp(weights.dot(cues));
      hessian += std::max(ratio, 0.3) * cues * cues.transpose();  // the floor damps the step
      descent += (ratio - 1) * cues;
    }
    weights += hessian.ldlt().solve(descent);
  }
  return weights;
}

/// The factor on the Laplace scale that puts kWithinTwoSigma of the errors within two sigma.
double gain(const Samples& samples, const Weights& weights) {
  std::vector<double> ratios;
  for (const auto& [cues, error] : samples) ratios.push_back(error / std::exp(weights.dot(cues)));
  std::ranges::sort(ratios);
  return ratios[static_cast<std::size_t>(kWithinTwoSigma * static_cast<double>(ratios.size()))] / 2;
}

}  // namespace
}  // namespace sigmaslam

int main(int argc, char** argv) {
  using namespace sigmaslam;
  if (argc != 2) {
    fmt::println(stderr, "usage: {} MIDDLEBURY_FOLDER", argv[0]);
    return 2;
  }
  const Samples real = middlebury_samples(argv[1]);
  const Samples simulated = simulated_samples();
  Samples all = real;
  all.insert(all.end(), simulated.begin(), simulated.end());
  const Weights weights = fit(all);
  fmt::println("kLog2Gain = {:.2f}F\nkPowers{{{:.3f}F}}",
               std::log2(std::exp(weights[0]) * gain(all, weights)),
               fmt::join(weights.begin() + 1, weights.end(), "F, "));
  fmt::println("gain wanted by Middlebury {:.2f}, by the simulator {:.2f}, by both {:.2f}",
               gain(real, weights), gain(simulated, weights), gain(all, weights));
}
