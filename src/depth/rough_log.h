#pragma once

#include <bit>

namespace sigmaslam {

// A float's bits are its base 2 logarithm to within 0.06, which is ample for a cue and vectorises.
constexpr float kFloatMantissa = 1 << 23;
constexpr float kFloatExponentBias = 126.943F;

inline float rough_log2(float value) {
  return static_cast<float>(std::bit_cast<int>(value)) * (1 / kFloatMantissa) - kFloatExponentBias;
}

inline float rough_exp2(float value) {
  return std::bit_cast<float>(static_cast<int>((value + kFloatExponentBias) * kFloatMantissa));
}

}  // namespace sigmaslam
