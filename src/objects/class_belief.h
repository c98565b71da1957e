#pragma once

#include <map>
#include <string>

namespace sigmaslam {

/// An object's class, under a detector that is mostly right and otherwise picks any class.
class ClassBelief {
 public:
  void add(const std::string& label, double score);
  void absorb(const ClassBelief& other);

  /// Over the labels that the object was given.
  [[nodiscard]] const std::map<std::string, double>& probabilities() const {
    return probabilities_;
  }

  [[nodiscard]] const std::string& likeliest() const { return likeliest_; }

  /// How much likelier `label` is from this object than from any, given how many labels there are.
  [[nodiscard]] double label_ratio(const std::string& label, int classes) const;

 private:
  void refresh();

  std::map<std::string, double> votes_;
  std::map<std::string, double> probabilities_;
  std::string likeliest_;
};

}  // namespace sigmaslam
