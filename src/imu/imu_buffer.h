#pragma once

#include <deque>

#include "data/imu_sample.h"
#include "imu/preintegration.h"

namespace sigmaslam {

/// The recent samples, as a signal: straight between samples and level beyond the ends.
class ImuBuffer {
 public:
  explicit ImuBuffer(const ImuNoise& noise) : noise_(noise) {}

  /// False for a sample that is left out: one that is not later than the last, is all zeros, or
  /// leaps as no motion does. That is a glitch, or a blow too short for the samples to describe.
  bool add(const ImuSample& sample);
  void forget_before(Stamp stamp);

  [[nodiscard]] bool empty() const { return samples_.empty(); }
  [[nodiscard]] Stamp newest() const { return samples_.back().stamp; }

  /// These need at least one sample.
  [[nodiscard]] Preintegration integrate(const NavState& from, Stamp begin, Stamp end) const;
  [[nodiscard]] ImuStep mean(Stamp begin, Stamp end) const;

 private:
  template <class Visit>
  void for_each_step(Stamp begin, Stamp end, Visit visit) const;

  ImuNoise noise_;
  std::deque<ImuSample> samples_;
};

}  // namespace sigmaslam
