#include "objects/noise_learner.h"

#include <algorithm>
#include <cmath>

namespace sigmaslam {
namespace {

constexpr std::size_t kMaxTraces = 8;
constexpr Stamp kTraceLifetime = 2 * kSecond;  // then an object in view may take its place
constexpr float kMemory = 1 - 1 / 3000.0F;     // for each fix

constexpr float kShortestTime = 0.04F;  // s
constexpr float kTimeStep = 1.4F;
constexpr float kUsualTime = 1;  // s
constexpr float kLogTimeSigma = 1.2F;
// The prior on the scale, as made-up data. It starts wide, lest good fixes be taken for outliers.
constexpr float kPriorCount = 1;
constexpr float kPriorScale = 3;
constexpr float kLeastExponent = -30;  // keeps floats clear of slow denormals

float variance_of(const Fix& fix) { return static_cast<float>(fix.covariance.trace() / 3); }

}  // namespace

NoiseLearner::NoiseLearner() {
  int i = 0;
  for (int step = 0; step < kTimes; ++step) {
    const float time = kShortestTime * std::pow(kTimeStep, static_cast<float>(step));
    const float surprise = std::log(time / kUsualTime) / kLogTimeSigma;
    for (const float per_metre : kFadingsPerMetre) {
      for (const float white_share : kWhiteShares) {
        fading_per_second_[i] = 1 / time;
        fading_per_metre_[i] = per_metre;
        white_share_[i] = white_share;
        // Of models that fit alike, favour those whose errors last: they claim the least.
        log_prior_[i++] = -0.5F * surprise * surprise - std::log1p(per_metre);
      }
    }
  }
}

void NoiseLearner::add(ObjectId id, const Fix& fix) {
  if (const auto trace = std::ranges::find(traces_, id, &Trace::id); trace != traces_.end()) {
    step(*trace, fix);
    return;
  }
  if (traces_.size() == kMaxTraces) {
    std::erase_if(
        traces_, [&](const Trace& trace) { return fix.stamp - trace.last.stamp > kTraceLifetime; });
  }
  if (traces_.size() < kMaxTraces) start(id, fix);
}

void NoiseLearner::forget(ObjectId id) {
  std::erase_if(traces_, [&](const Trace& trace) { return trace.id == id; });
}

void NoiseLearner::start(ObjectId id, const Fix& fix) {
  Trace& trace = traces_.emplace_back();
  trace.id = id;
  trace.last = fix;
  trace.position.fill(Grid::Zero());
  trace.error.fill(Grid::Zero());
  trace.position_position.setConstant(variance_of(fix));
  trace.error_error = (1 - white_share_) * variance_of(fix);
  trace.position_error = -trace.error_error;
}

void NoiseLearner::step(Trace& trace, const Fix& fix) {
  const auto seconds = static_cast<float>(to_seconds(fix.stamp - trace.last.stamp));
  const auto metres = static_cast<float>((fix.camera - trace.last.camera).norm());
  const float variance = variance_of(fix);
  const Grid rho =
      (-seconds * fading_per_second_ - metres * fading_per_metre_).max(kLeastExponent).exp();
  trace.position_error *= rho;
  trace.error_error =
      rho.square() * trace.error_error + (1 - rho.square()) * (1 - white_share_) * variance;

  const Grid position_fix = trace.position_position + trace.position_error;
  const Grid error_fix = trace.position_error + trace.error_error;
  const Grid information = 1 / ((position_fix + error_fix).max(0) + white_share_ * variance);
  count_ = kMemory * count_ + 3;
  log_determinant_ = kMemory * log_determinant_ - 3 * (information * variance).log();
  squares_ *= kMemory;
  for (int axis = 0; axis < 3; ++axis) {
    Grid& position = trace.position[axis];
    Grid& error = trace.error[axis];
    const auto shift = static_cast<float>(fix.position[axis] - trace.last.position[axis]);
    const Grid residual = shift - position - rho * error;
    const Grid pull = information * residual;
    squares_ += pull * residual;
    position += position_fix * pull - shift;
    error = rho * error + error_fix * pull;
  }
  trace.position_position -= position_fix.square() * information;
  trace.position_error -= position_fix * error_fix * information;
  trace.error_error -= error_fix.square() * information;
  trace.last = fix;
}

NoiseModel NoiseLearner::model() const {
  const float count = count_ + kPriorCount;
  const Grid scale = (squares_ + kPriorCount * kPriorScale) / count;
  const Grid log_weight = log_prior_ - 0.5F * (log_determinant_ + count * scale.log());
  Grid weight = (log_weight - log_weight.maxCoeff()).max(kLeastExponent).exp();
  weight /= weight.sum();
  return {.scale = (weight * scale).sum(),
          .white_share = (weight * white_share_).sum(),
          .fading_per_second = std::exp((weight * fading_per_second_.log()).sum()),
          .fading_per_metre = (weight * fading_per_metre_).sum()};
}

}  // namespace sigmaslam
