#include "objects/robust_depth.h"

#include <algorithm>
#include <cmath>

namespace sigmaslam {
namespace {

constexpr double kSigmaPerMad = 1.4826;
constexpr double kMadThreshold = 3.5;
constexpr double kMinScale = 1e-6;      // m
constexpr double kBaseSigma = 0.01;     // m
constexpr double kSigmaGrowth = 0.003;  // 1 / m
constexpr double kMinValidRatio = 0.05;
constexpr double kMinVariance = 2.5e-5;  // m^2

}  // namespace

double quantile(std::vector<double>& values, double share) {
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(place);
  std::nth_element(values.begin(), below, values.end());
  const double fraction = place - std::floor(place);
  if (fraction == 0) return *below;
  return std::lerp(*below, *std::min_element(below + 1, values.end()), fraction);
}

Mat3 RobustDepth::covariance() const {
  const double sigma = std::hypot(kBaseSigma + kSigmaGrowth * depth * depth, kSigmaPerMad * mad) /
                       std::sqrt(std::max(valid_ratio, kMinValidRatio));
  return (sigma * Vec3(0.55, 0.65, 1)).cwiseAbs2().cwiseMax(kMinVariance).asDiagonal();
}

std::optional<RobustDepth> robust_depth(std::vector<double> samples, double max_depth) {
  const auto total = static_cast<double>(samples.size());
  std::erase_if(samples, [&](double depth) { return !(depth > 0 && depth <= max_depth); });
  if (samples.empty()) return std::nullopt;

  const double median = quantile(samples, 0.5);
  std::vector<double> deviations = samples;
  for (double& deviation : deviations) deviation = std::abs(deviation - median);
  const double mad = quantile(deviations, 0.5);
  const double limit = kMadThreshold * std::max(kSigmaPerMad * mad, kMinScale);
  std::erase_if(samples, [&](double depth) { return std::abs(depth - median) > limit; });
  return RobustDepth{quantile(samples, 0.5), mad, static_cast<double>(samples.size()) / total};
}

}  // namespace sigmaslam
