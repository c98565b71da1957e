#pragma once

#include <vector>

#include "objects/observation.h"

namespace sigmaslam {

/// The looks of one object: a few Gaussians with diagonal covariances, learned by online EM.
class LookMixture {
 public:
  static constexpr int kMaxComponents = 3;

  struct Component {
    float count = 0;  // of the looks in it; old ones fade
    Eigen::ArrayXf mean;
    Eigen::ArrayXf variance;
  };

  /// Of the mixture and of its best component, without the constant (2 pi)^(-length / 2).
  struct LogDensity {
    float whole = 0;
    float best = 0;
  };

  LookMixture() = default;
  LookMixture(LookVector::Kind kind, std::vector<Component> components);

  /// Whether the look is of this mixture's kind and length. An empty mixture takes none.
  [[nodiscard]] bool takes(const LookVector& look) const;

  /// For these two, the mixture must take the look.
  [[nodiscard]] LogDensity log_density(const LookVector& look) const;
  [[nodiscard]] const Component& nearest(const LookVector& look) const;

  /// A look far from all components founds one, with the variance `usual`, while there are fewer
  /// than `max_components`. No variance falls far below `usual`. A look that the mixture does not
  /// take replaces it, but a picture's never replaces embeddings.
  void add(const LookVector& look, float weight, const Eigen::ArrayXf& usual, int max_components);

  /// Keeps the heaviest components of the two.
  void absorb(const LookMixture& other);

  /// Squared, between the nearest two means; infinite if the two cannot be compared.
  [[nodiscard]] float distance(const LookMixture& other) const;

  /// The heaviest component's mean.
  [[nodiscard]] LookVector typical() const;

  [[nodiscard]] LookVector::Kind kind() const { return kind_; }
  [[nodiscard]] const std::vector<Component>& components() const { return components_; }

 private:
  using PerComponent = Eigen::Array<float, kMaxComponents, 1>;

  /// Mahalanobis distances, squared; infinite for a component that is not there.
  [[nodiscard]] PerComponent distances(const LookVector& look) const;
  [[nodiscard]] PerComponent log_terms(const PerComponent& distances) const;
  void refresh(int index);

  LookVector::Kind kind_ = LookVector::Kind::kPicture;
  std::vector<Component> components_;
  std::array<float, kMaxComponents> log_determinants_{};
};

}  // namespace sigmaslam
