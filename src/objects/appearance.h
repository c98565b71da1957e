#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "objects/look_mixture.h"
#include "objects/object_options.h"

namespace sigmaslam {

/// What has been learned of looks, from all objects together: how much one object's vary within
/// each class, and how well they tell objects of a class apart.
///
/// A density in a hundred dimensions that are not independent is far too sure of itself. So it only
/// gives a strangeness, which is weighed by how strange sure matches and sure mismatches have been.
/// Among objects that all look the same, the look then counts for little.
class Appearance {
 public:
  explicit Appearance(const ObjectOptions& options);

  /// The observation's look, as far as the options use it.
  [[nodiscard]] LookVector look_of(const Observation& observation) const;

  /// Nothing if the two cannot be compared.
  [[nodiscard]] std::optional<double> strangeness(const LookVector& look, const std::string& label,
                                                  const LookMixture& mixture) const;

  /// The logarithm of how much likelier the look is from this object than from another.
  [[nodiscard]] double log_ratio(std::optional<double> strangeness) const;

  void note_match(double strangeness) { matches_.add(strangeness); }
  void note_mismatch(double strangeness) { mismatches_.add(strangeness); }

  /// The look is the mixture's object's, with probability `weight`.
  void learn(const LookVector& look, const std::string& label, double weight, LookMixture& mixture);

  /// Starts the class from a stored object, if nothing is known of it yet.
  void recall(const std::string& label, const LookMixture& mixture);

 private:
  /// How much the looks of one object of a class vary.
  struct Spread {
    Eigen::ArrayXf squares;  // the running mean of squared residuals
    float count = 0;
    Eigen::ArrayXf variance;
    float log_determinant = 0;

    explicit Spread(Eigen::ArrayXf first_squares);
    void add(const Eigen::ArrayXf& residual);
    void refresh();
  };

  struct Moments {
    double mean = 0;
    double variance = 0;
    double count = 0;

    void add(double value);
  };

  using Key = std::tuple<std::string, LookVector::Kind, Eigen::Index>;

  bool enabled_;
  bool best_only_;
  bool warm_start_;
  int components_;
  std::string features_;
  std::map<Key, Spread, std::less<>> spreads_;
  Moments matches_;
  Moments mismatches_;
};

}  // namespace sigmaslam
