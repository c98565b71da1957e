#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>

namespace sigmaslam {

/// Seeded random numbers. The standard distributions differ between libraries; these do not.
class Random {
 public:
  /// Different streams of one seed are independent, so parallel work can each take its own.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : engine_(seed * 0x9E3779B97F4A7C15ULL + stream * 0xD1B54A32D192ED03ULL + 1) {}

  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }

  /// One of 0 .. count - 1.
  int below(int count) { return static_cast<int>(engine_() % static_cast<std::uint64_t>(count)); }

  bool chance(double probability) { return uniform() < probability; }

  double normal(double sigma = 1) {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return sigma * radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace sigmaslam
