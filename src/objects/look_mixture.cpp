#include "objects/look_mixture.h"

#include <algorithm>
#include <cmath>

namespace sigmaslam {
namespace {

constexpr float kLookMemory = 0.99F;  // for each look
constexpr float kLeastCount = 0.05F;
constexpr float kFoundingDistance = 3;      // squared, for each dimension
constexpr float kLeastLookVariance = 0.5F;  // of the usual; a camera at rest shows none
constexpr float kLeastShare = 1e-3F;
constexpr float kLeastLookExponent = -30;  // keeps floats clear of slow denormals

}  // namespace

LookMixture::LookMixture(LookVector::Kind kind, std::vector<Component> components)
    : kind_(kind), components_(std::move(components)) {
  for (int i = 0; i < std::ssize(components_); ++i) refresh(i);
}

bool LookMixture::takes(const LookVector& look) const {
  return !components_.empty() && look.kind == kind_ &&
         look.values.size() == components_[0].mean.size();
}

LookMixture::PerComponent LookMixture::distances(const LookVector& look) const {
  PerComponent distances = PerComponent::Constant(HUGE_VALF);
  for (int i = 0; i < std::ssize(components_); ++i) {
    distances[i] = ((look.values - components_[i].mean).square() / components_[i].variance).sum();
  }
  return distances;
}

LookMixture::PerComponent LookMixture::log_terms(const PerComponent& distances) const {
  float total = 0;
  for (const Component& component : components_) total += component.count;
  PerComponent terms = -distances;
  for (int i = 0; i < std::ssize(components_); ++i) {
    terms[i] =
        std::log(components_[i].count / total) - 0.5F * (distances[i] + log_determinants_[i]);
  }
  return terms;
}

LookMixture::LogDensity LookMixture::log_density(const LookVector& look) const {
  const PerComponent terms = log_terms(distances(look));
  const float best = terms.maxCoeff();
  return {best + std::log((terms - best).max(kLeastLookExponent).exp().sum()), best};
}

const LookMixture::Component& LookMixture::nearest(const LookVector& look) const {
  int index = 0;
  distances(look).minCoeff(&index);
  return components_[index];
}

void LookMixture::add(const LookVector& look, float weight, const Eigen::ArrayXf& usual,
                      int max_components) {
  if (!takes(look)) {
    if (kind_ == LookVector::Kind::kEmbedding && look.kind != kind_) return;
    *this = LookMixture(look.kind, {{weight, look.values, usual}});
    return;
  }
  for (Component& component : components_) {
    component.count = std::max(kLookMemory * component.count, kLeastCount);
  }
  const PerComponent apart = distances(look);
  if (std::ssize(components_) < max_components &&
      apart.minCoeff() > kFoundingDistance * static_cast<float>(look.values.size())) {
    components_.push_back({weight, look.values, usual});
    refresh(static_cast<int>(components_.size()) - 1);
    return;
  }

  const PerComponent terms = log_terms(apart);
  PerComponent shares = (terms - terms.maxCoeff()).max(kLeastLookExponent).exp();
  shares *= weight / shares.sum();
  for (int i = 0; i < std::ssize(components_); ++i) {
    if (shares[i] < kLeastShare) continue;
    auto& [count, mean, variance] = components_[i];
    count += shares[i];
    const float gain = shares[i] / count;
    variance = ((1 - gain) * (variance + gain * (look.values - mean).square()))
                   .max(kLeastLookVariance * usual);
    mean += gain * (look.values - mean);
    refresh(i);
  }
}

void LookMixture::absorb(const LookMixture& other) {
  if (other.components_.empty()) return;
  if (!takes(other.typical())) {
    if (components_.empty() || other.kind_ == LookVector::Kind::kEmbedding) *this = other;
    return;
  }
  std::vector<Component> all = components_;
  for (const Component& theirs : other.components_) {
    const LookVector look{kind_, theirs.mean};
    int index = 0;
    if (distances(look).minCoeff(&index) < static_cast<float>(look.values.size())) {
      if (theirs.count > all[index].count) all[index] = theirs;
    } else {
      all.push_back(theirs);
    }
  }
  std::ranges::stable_sort(all, std::greater(), &Component::count);
  all.resize(std::min<std::size_t>(all.size(), kMaxComponents));
  *this = LookMixture(kind_, std::move(all));
}

float LookMixture::distance(const LookMixture& other) const {
  float least = HUGE_VALF;
  if (!takes(other.typical())) return least;
  for (const Component& ours : components_) {
    for (const Component& theirs : other.components_) {
      least = std::min(least, (ours.mean - theirs.mean).square().sum());
    }
  }
  return least;
}

LookVector LookMixture::typical() const {
  if (components_.empty()) return {};
  return {kind_, std::ranges::max_element(components_, {}, &Component::count)->mean};
}

void LookMixture::refresh(int index) {
  log_determinants_[index] = components_[index].variance.log().sum();
}

}  // namespace sigmaslam
