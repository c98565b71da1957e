#pragma once

#include <array>
#include <cstdint>
#include <opencv2/core/mat.hpp>

#include "geometry/vectors.h"

namespace sigmaslam {

/// 256 comparisons of brightness round a point, turned to the direction in which it is brightest.
using Descriptor = std::array<std::uint64_t, 4>;

/// The number of bits that differ.
inline int hamming_distance(const Descriptor& a, const Descriptor& b) {
  // The baseline instruction set cannot count bits, and std::popcount is then a call for each word.
  constexpr std::uint64_t kPairs = 0x5555555555555555;
  constexpr std::uint64_t kNibbles = 0x3333333333333333;
  constexpr std::uint64_t kBytes = 0x0F0F0F0F0F0F0F0F;
  constexpr std::uint64_t kShorts = 0x00FF00FF00FF00FF;
  std::uint64_t sums = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    std::uint64_t bits = a[i] ^ b[i];
    bits -= (bits >> 1) & kPairs;
    bits = (bits & kNibbles) + ((bits >> 2) & kNibbles);
    sums += (bits + (bits >> 4)) & kBytes;
  }
  return static_cast<int>((((sums + (sums >> 8)) & kShorts) * 0x0001000100010001) >> 48);
}

/// Describes points of one picture.
class Describer {
 public:
  static constexpr double kLargestScale = 1.5;

  explicit Describer(const cv::Mat1b& picture);

  /// `pixel` must lie in the picture. The pattern's radius is 13 px times `scale`.
  [[nodiscard]] Descriptor describe(const Vec2& pixel, double scale) const;

 private:
  cv::Mat1b smooth_;  // with a margin for the pattern
};

}  // namespace sigmaslam
