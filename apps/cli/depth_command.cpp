#include <algorithm>
#include <memory>
#include <opencv2/imgproc.hpp>

#include "base/error.h"
#include "commands.h"
#include "depth/disparity_estimator.h"
#include "depth/hole_filling.h"
#include "io/files.h"
#include "io/image_file.h"

namespace sigmaslam::cli {
namespace {

// The matcher keeps 130 bytes for each column and disparity, so this is about 1 GB.
constexpr int kMostColumnsTimesDisparities = 8'000'000;
constexpr int kFewestDisparities = 2;

struct DepthArguments {
  std::filesystem::path left;
  std::filesystem::path right;
  std::filesystem::path out;
  std::optional<int> max_disparity;
  bool keep_holes = false;
  bool no_network = false;
  DepthOptions options;
};

int disparity_count(const std::optional<int>& asked, int width) {
  const int most = kMostColumnsTimesDisparities / width;
  const int count = asked.value_or(std::clamp(width / 4, 16, most));
  if (count < kFewestDisparities) throw InputError("--max-disparity must be 2 or more");
  if (std::min(count, width) > most) {
    throw InputError(
        fmt::format("--max-disparity may be at most {} for images {} wide; "
                    "shrink them to search farther",
                    most, width));
  }
  return std::min(count, width);
}

/// From blue at 0 to red at `top`, and black where unknown.
cv::Mat3b paint(const cv::Mat1f& values, double top) {
  cv::Mat1b levels;
  values.convertTo(levels, CV_8U, 255 / top);
  cv::Mat3b picture;
  cv::applyColorMap(levels, picture, cv::COLORMAP_TURBO);
  cv::cvtColor(picture, picture, cv::COLOR_BGR2RGB);
  picture.setTo(0, values == kUnknownDisparity);
  return picture;
}

void save(const std::filesystem::path& folder, const std::string& name, const cv::Mat1f& values,
          double top) {
  write_file(folder / (name + ".pfm"), encode_pfm(values));
  write_file(folder / (name + ".png"), encode_png(paint(values, top)));
}

int match_pair(DepthArguments arguments) {
  if (arguments.no_network && !arguments.options.stereo_model.empty()) {
    throw InputError("--model and --no-network contradict each other");
  }
  arguments.options.network = !arguments.no_network;
  const cv::Mat left = read_image(arguments.left);
  const cv::Mat right = read_image(arguments.right);
  if (left.size() != right.size()) {
    throw InputError(fmt::format("the images differ in size: {} is {}x{} and {} is {}x{}",
                                 arguments.left.string(), left.cols, left.rows,
                                 arguments.right.string(), right.cols, right.rows));
  }
  const int count = disparity_count(arguments.max_disparity, left.cols);
  DisparityEstimator estimator(count, arguments.options);
  std::error_code error;
  std::filesystem::create_directories(arguments.out, error);
  if (error) throw InputError(arguments.out, "cannot be made a folder: " + error.message());

  const auto prepared = [&](const cv::Mat& image) {
    return estimator.takes_colour() && image.type() == CV_8UC3 ? image : cv::Mat(to_grey(image));
  };
  Disparity disparity = estimator.estimate(prepared(left), prepared(right));
  const cv::Mat1b& matched = estimator.matched();
  double largest = 0;
  cv::minMaxLoc(disparity.value, nullptr, &largest, nullptr, nullptr, matched);
  if (arguments.keep_holes) {
    disparity.value.setTo(kUnknownDisparity, ~matched);
    disparity.sigma.setTo(kUnknownDisparity, ~matched);
  } else if (arguments.no_network) {
    fill_holes(disparity);
  }

  constexpr double kRedSigma = 2;  // px
  save(arguments.out, "disparity", disparity.value, std::max(largest, 1.0));
  save(arguments.out, "sigma", disparity.sigma, kRedSigma);
  const double share = cv::countNonZero(matched) / static_cast<double>(left.total());
  fmt::println("Matched {:.0f}% of {}x{} pixels, up to {:.1f} px of the {} searched. Wrote {}",
               100 * share, left.cols, left.rows, largest, count, arguments.out.string());
  if (share < 0.4) {
    fmt::println(stderr,
                 "warning: few pixels match. Check that the images are rectified, that the "
                 "left one comes first, and that --max-disparity reaches the nearest surface");
  }
  return 0;
}

}  // namespace

Command depth_command() {
  const auto a = std::make_shared<DepthArguments>();
  return {.name = "depth",
          .help = "Disparity and its sigma for a rectified stereo pair",
          .arguments = {{"left", &a->left, "The left image", true},
                        {"right", &a->right, "The right image", true},
                        {"--out", &a->out, "The folder for the results", true},
                        {"--max-disparity", &a->max_disparity,
                         "Search the disparities below this; by default a quarter of the width"},
                        {"--keep-holes", &a->keep_holes, "Leave unmatched pixels unknown"},
                        {"--model", &a->options.stereo_model,
                         "An ONNX file in place of the built-in network"},
                        {"--no-network", &a->no_network, "Use the matcher alone"},
                        {"--device", &a->options.device,
                         "Where the network runs: cpu (the default) or cuda"}},
          .run = [a] { return match_pair(*a); }};
}

}  // namespace sigmaslam::cli
