#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace sigmaslam::sim {

enum class Pattern { kPlaster, kShapes, kBricks, kPlanks, kDots };
constexpr int kPatternCount = 5;

/// A grey picture that tiles the plane, with a pyramid so that it can be read at any blur.
class Texture {
 public:
  Texture(Pattern pattern, int seed);

  /// The mean, from 0 to 255, over about `width` texels round (u, v), which must be positive.
  [[nodiscard]] float sample(float u, float v, float width) const {
    if (width <= 1) return bilinear(levels_[0], u, v);
    const auto exponent = static_cast<int>(std::bit_cast<std::uint32_t>(width) >> 23) - 127;
    const int level = std::min(exponent, static_cast<int>(levels_.size()) - 2);
    const float blend = std::min(width * levels_[level].scale - 1, 1.0F);
    const float fine = bilinear(levels_[level], u, v);
    return fine + blend * (bilinear(levels_[level + 1], u, v) - fine);
  }

 private:
  struct Level {
    cv::Mat1b texels;  // with the first row and column repeated after the last
    int mask = 0;      // the side, a power of two, less one
    float scale = 1;
  };

  static float bilinear(const Level& level, float u, float v) {
    // Fixed point with 8 bits of fraction. A texel's centre is half a texel in.
    const int x = static_cast<int>(u * level.scale * 256) - 128;
    const int y = static_cast<int>(v * level.scale * 256) - 128;
    const int stride = level.mask + 2;
    const std::uint8_t* at =
        level.texels.data + (y >> 8 & level.mask) * stride + (x >> 8 & level.mask);
    const int top = at[0] * 256 + (at[1] - at[0]) * (x & 255);
    const int bottom = at[stride] * 256 + (at[stride + 1] - at[stride]) * (x & 255);
    return static_cast<float>(top * 256 + (bottom - top) * (y & 255)) * 0x1p-16F;
  }

  std::vector<Level> levels_;
};

}  // namespace sigmaslam::sim
