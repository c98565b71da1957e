// bench_objects_depth SEED COUNT: for each of COUNT made-up depth boxes with holes, background and
// an occluder in them, a line with the errors (m) of their mean and of the robust depth.

#include <fmt/format.h>

#include <string>

#include "base/random.h"
#include "objects/robust_depth.h"

namespace sigmaslam {
namespace {

constexpr int kSamples = 100;
constexpr double kInvalidShare = 0.22;  // as on the moderate level
constexpr double kMaxBackgroundShare = 0.1;
constexpr double kMaxOccluderShare = 0.04;

void print_errors(Random& random) {
  const double depth = random.uniform(1.5, 3.5);
  const double background = random.uniform(0, kMaxBackgroundShare);
  const double occluder = random.uniform(0, kMaxOccluderShare);
  std::vector<double> samples(kSamples, 0);
  double sum = 0;
  int valid = 0;
  for (double& sample : samples) {
    if (random.chance(kInvalidShare)) continue;
    sample = depth + random.normal(0.01 + 0.003 * depth * depth);
    if (random.chance(background)) sample += random.uniform(0.2, 0.8);
    if (random.chance(occluder)) sample -= random.uniform(0.2, 0.8);
    sum += sample;
    ++valid;
  }
  fmt::println("{} {}", sum / valid - depth, robust_depth(samples, 10).value().depth - depth);
}

}  // namespace
}  // namespace sigmaslam

int main(int argc, char** argv) {
  if (argc != 3) {
    fmt::println(stderr, "usage: bench_objects_depth SEED COUNT");
    return 2;
  }
  sigmaslam::Random random(std::stoull(argv[1]));
  for (int left = std::stoi(argv[2]); left > 0; --left) sigmaslam::print_errors(random);
}
