#include "objects/view_bias.h"

#include <Eigen/LU>
#include <cmath>
#include <numbers>

namespace sigmaslam {
namespace {

// The prior: no bias at all, or else the positive half of a normal distribution.
constexpr double kChanceOfBias = 0.25;
constexpr double kBiasSigma = 0.06;    // m
constexpr double kObjectSpread = 0.2;  // of the bias, from one object to another
constexpr double kConvinced = 0.9;
constexpr double kSurelyNone = -20;  // standard deviations; erfc() underflows past 38

}  // namespace

void ViewBias::add(const PositionFilter::Innovation& innovation, double weight) {
  const Vec3 lever = weight * innovation.covariance.inverse() * innovation.residual.col(1);
  score_ += lever.dot(innovation.residual.col(0));
  information_ += lever.dot(innovation.residual.col(1));
}

ViewBias::Belief ViewBias::belief(double noise_scale) const {
  // Given some bias, the posterior is a normal distribution cut at zero.
  const double sigma = 1 / std::sqrt(information_ / noise_scale + 1 / (kBiasSigma * kBiasSigma));
  const double z = sigma * score_ / noise_scale;
  if (z < kSurelyNone) return {};
  const double mass = 0.5 * std::erfc(-z / std::numbers::sqrt2);
  const double hazard = std::exp(-0.5 * z * z) / std::sqrt(2 * std::numbers::pi) / mass;
  const double mean = sigma * (z + hazard);
  const double variance = sigma * sigma * (1 - hazard * (z + hazard));
  const double odds_against = (1 - kChanceOfBias) / kChanceOfBias * std::exp(-0.5 * z * z) *
                              kBiasSigma / (2 * sigma * mass);
  const double chance = 1 / (1 + odds_against);

  // Move positions only once the bias is nearly sure.
  const double bias = chance > kConvinced ? chance * mean : 0;
  return {bias, chance * (variance + (mean - bias) * (mean - bias)) +
                    (1 - chance + kObjectSpread * kObjectSpread) * bias * bias};
}

}  // namespace sigmaslam
