#pragma once

#include <map>
#include <string>

#include "objects/observation.h"

namespace sigmaslam {

/// An object's class, under a detector that is mostly right and otherwise picks any class.
class ClassBelief {
 public:
  using Votes = std::map<std::string, double>;

  void add(const Observation& observation);
  void add(const Votes& votes, double weight = 1);

  /// For each class, the sum of its scores.
  [[nodiscard]] const Votes& votes() const { return votes_; }

  /// Over the labels that the object was given.
  [[nodiscard]] const std::map<std::string, double>& probabilities() const {
    return probabilities_;
  }

  [[nodiscard]] const std::string& likeliest() const { return likeliest_; }

  /// How much likelier the observation's label, or its scores, are from this object than from any,
  /// given how many labels there are.
  [[nodiscard]] double label_ratio(const Observation& observation, int classes) const;

 private:
  void refresh();

  Votes votes_;
  std::map<std::string, double> probabilities_;
  std::string likeliest_;
};

}  // namespace sigmaslam
