#include <limits>
#include <memory>
#include <opencv2/core.hpp>

#include "base/error.h"
#include "commands.h"
#include "eval/depth_scores.h"
#include "io/image_file.h"
#include "scores.h"

namespace sigmaslam::cli {
namespace {

struct EvalDepthArguments {
  std::filesystem::path estimate;
  std::filesystem::path truth;
  std::filesystem::path sigma;
  double scale = 1;
  double truth_scale = 1;
  bool json = false;
};

/// An image of whole numbers marks unknown pixels with 0.
cv::Mat1f read_values(const std::filesystem::path& file, double scale, cv::Size size = {}) {
  if (!(scale > 0)) throw InputError("--scale and --truth-scale must be positive");
  const cv::Mat image = read_image(file);
  if (image.channels() != 1) throw InputError(file, "is a colour picture, not one value a pixel");
  if (!size.empty() && image.size() != size) {
    throw InputError(file, fmt::format("is {}x{}, but the estimate is {}x{}", image.cols,
                                       image.rows, size.width, size.height));
  }
  cv::Mat1f values;
  image.convertTo(values, CV_32F, 1 / scale);
  if (image.depth() != CV_32F) values.setTo(std::numeric_limits<float>::infinity(), image == 0);
  return values;
}

std::vector<Score> score_images(const EvalDepthArguments& arguments) {
  const cv::Mat1f estimate = read_values(arguments.estimate, arguments.scale);
  const cv::Mat1f sigma = arguments.sigma.empty()
                              ? cv::Mat1f()
                              : read_values(arguments.sigma, arguments.scale, estimate.size());
  const DepthScores found = score_depth(
      estimate, sigma, read_values(arguments.truth, arguments.truth_scale, estimate.size()));
  if (found.pixels == 0) throw InputError(arguments.truth, "has no pixel with a positive value");
  std::vector<Score> scores{{"pixels", found.pixels},
                            {"coverage", found.coverage},
                            {"bad_1", found.bad_1},
                            {"mean_error", found.mean_error},
                            {"abs_rel", found.abs_rel}};
  if (!sigma.empty()) {
    scores.insert(scores.end(), {{"within_2_sigma", found.within_2_sigma},
                                 {"sparsification", found.sparsification},
                                 {"constant_sparsification", found.constant_sparsification}});
  }
  return scores;
}

}  // namespace

Command eval_depth_command() {
  const auto a = std::make_shared<EvalDepthArguments>();
  return {.name = "depth",
          .help = "Error of a disparity or depth image, and how well its sigma tells it",
          .arguments = {{"estimate", &a->estimate, "A PFM or a grey PNG", true},
                        {"truth", &a->truth, "The same; 0 or infinity where unknown", true},
                        {"--sigma", &a->sigma, "The estimate's standard deviation"},
                        {"--scale", &a->scale, "Divide the estimate and its sigma by this"},
                        {"--truth-scale", &a->truth_scale, "Divide the truth by this"},
                        {"--json", &a->json, "Print one JSON object"}},
          .run = [a] {
            print_scores(score_images(*a), a->json);
            return 0;
          }};
}

}  // namespace sigmaslam::cli
