#include "objects/appearance.h"

#include <algorithm>
#include <cmath>

#include "objects/look.h"

namespace sigmaslam {
namespace {

// Squared distances between one object's looks, which have unit length.
constexpr float kColdSpread = 0.05F;
constexpr float kLeastSpread = 0.002F;
constexpr float kPriorResiduals = 2;
constexpr float kMaxResiduals = 500;

constexpr double kPriorMatch = 1;
constexpr double kPriorMismatch = 2.5;
constexpr double kPriorVariance = 0.4;
constexpr double kLeastStrangenessVariance = 0.05;
constexpr double kPriorPairs = 5;
constexpr double kMaxPairs = 1000;
constexpr double kMaxLogRatio = 3;  // a new side or a new light can change any look

float cold_variance(const LookVector& look) {
  return kColdSpread / static_cast<float>(look.values.size());
}

auto key_of(const std::string& label, const LookVector& look) {
  return std::tuple<const std::string&, LookVector::Kind, Eigen::Index>(label, look.kind,
                                                                        look.values.size());
}

}  // namespace

Appearance::Spread::Spread(Eigen::ArrayXf first_squares)
    : squares(std::move(first_squares)), count(kPriorResiduals) {
  refresh();
}

void Appearance::Spread::add(const Eigen::ArrayXf& residual) {
  count = std::min(count + 1, kMaxResiduals);
  squares += (residual.square() - squares) / count;
  refresh();
}

/// Half is shared evenly, as a bin that has been empty so far need not stay so.
void Appearance::Spread::refresh() {
  const float even = std::max(squares.sum(), kLeastSpread) / static_cast<float>(squares.size());
  variance = 0.5F * (squares + even);
  log_determinant = variance.log().sum();
}

void Appearance::Moments::add(double value) {
  count = std::min(count + 1, kMaxPairs);
  const double gap = value - mean;
  mean += gap / count;
  variance = (1 - 1 / count) * (variance + gap * gap / count);
}

Appearance::Appearance(const ObjectOptions& options)
    : enabled_(options.appearance != "off"),
      best_only_(options.appearance == "best-component"),
      warm_start_(options.warm_start),
      components_(options.components),
      features_(options.features),
      matches_{kPriorMatch, kPriorVariance, kPriorPairs},
      mismatches_{kPriorMismatch, kPriorVariance, kPriorPairs} {}

LookVector Appearance::look_of(const Observation& observation) const {
  if (!enabled_) return {};
  const LookVector& look = observation.look;
  if (look.kind == LookVector::Kind::kEmbedding || look.values.size() == 0 || features_ == "both") {
    return look;
  }
  constexpr int kHalf = kPictureLookLength / 2;
  LookVector half = look;
  half.values.segment(features_ == "colour" ? kHalf : 0, kHalf).setZero();
  half.values.matrix().normalize();
  return half;
}

std::optional<double> Appearance::strangeness(const LookVector& look, const std::string& label,
                                              const LookMixture& mixture) const {
  if (!mixture.takes(look)) return std::nullopt;
  const auto length = static_cast<float>(look.values.size());
  const auto spread = spreads_.find(key_of(label, look));
  const float usual = spread == spreads_.end() ? length * std::log(cold_variance(look))
                                               : spread->second.log_determinant;
  const auto [whole, best] = mixture.log_density(look);
  // About the squared Mahalanobis distance for each dimension.
  const double distance = (-2 * (best_only_ ? best : whole) - usual) / length;
  return std::log(2 + std::max(distance, -1.0));
}

/// The two kinds of pairs are taken as normal, with one variance.
double Appearance::log_ratio(std::optional<double> strangeness) const {
  if (!strangeness) return 0;
  const double variance =
      std::max(0.5 * (matches_.variance + mismatches_.variance), kLeastStrangenessVariance);
  const double slope = std::max(0.0, mismatches_.mean - matches_.mean) / variance;
  const double between = 0.5 * (mismatches_.mean + matches_.mean);
  return kMaxLogRatio * std::tanh(slope * (between - *strangeness) / kMaxLogRatio);
}

void Appearance::learn(const LookVector& look, const std::string& label, double weight,
                       LookMixture& mixture) {
  if (look.values.size() == 0) return;
  auto spread = spreads_.find(key_of(label, look));
  if (spread == spreads_.end()) {
    const Spread cold(Eigen::ArrayXf::Constant(look.values.size(), cold_variance(look)));
    spread = spreads_.emplace(key_of(label, look), cold).first;
  }
  if (warm_start_ && mixture.takes(look)) {
    spread->second.add(look.values - mixture.nearest(look).mean);
  }
  mixture.add(look, static_cast<float>(weight), spread->second.variance, components_);
}

void Appearance::recall(const std::string& label, const LookMixture& mixture) {
  const LookVector look = mixture.typical();
  if (!warm_start_ || !mixture.takes(look)) return;
  spreads_.try_emplace(key_of(label, look), mixture.nearest(look).variance);
}

}  // namespace sigmaslam
