// Prints the yardstick, which carries a time from one machine to another: the CPU time of one pass
// of OpenCV's StereoSGBM over a 752x480 pair. Then it times our matcher on the same pair,
// alone and with the network.
// Usage: bench_yardstick LEFT RIGHT

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <opencv2/calib3d.hpp>

#include "depth/disparity_estimator.h"
#include "io/image_file.h"

namespace {

constexpr int kDisparities = 128;
constexpr int kRounds = 21;

template <class Work>
double milliseconds(const Work& work) {
  const std::clock_t start = std::clock();
  work();
  return 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
  using namespace sigmaslam;
  if (argc != 3) {
    fmt::println(stderr, "usage: {} LEFT RIGHT", argv[0]);
    return 2;
  }
  cv::setNumThreads(0);
  cv::ipp::setUseIPP(false);  // as in the program
  const cv::Mat1b left = to_grey(read_image(argv[1]));
  const cv::Mat1b right = to_grey(read_image(argv[2]));
  const auto sgbm = cv::StereoSGBM::create(0, kDisparities, 5, 200, 800, 1, 63, 10, 0, 0,
                                           cv::StereoSGBM::MODE_SGBM_3WAY);
  StereoMatcher matcher(kDisparities);
  DisparityEstimator estimator(kDisparities, {});
  cv::Mat unused;
  std::vector<double> theirs;
  std::vector<double> ours;
  std::vector<double> learned;
  for (int round = 0; round < kRounds; ++round) {  // in turns, so that both meet the same load
    theirs.push_back(milliseconds([&] { sgbm->compute(left, right, unused); }));
    ours.push_back(milliseconds([&] { matcher.match(left, right); }));
    learned.push_back(milliseconds([&] { estimator.estimate(left, right); }));
  }
  fmt::println("yardstick {:.1f} ms\nmatcher {:.1f} ms, {:.2f} yardsticks", median(theirs),
               median(ours), median(ours) / median(theirs));
  fmt::println("with the network {:.1f} ms, {:.2f} yardsticks", median(learned),
               median(learned) / median(theirs));
}
