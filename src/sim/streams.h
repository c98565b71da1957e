#pragma once

#include "base/random.h"
#include "geometry/vectors.h"

namespace sigmaslam::sim {

/// Each use of chance has its own stream, so that one option never changes what another draws.
enum class Stream {
  kTextures,
  kRoom,
  kMotion,
  kImu,
  kDrops,
  kCalibration,
  kPixels,
  kDetections,
  kDepthStamps
};

inline Random random_for(int seed, Stream stream, std::uint64_t index = 0) {
  return Random(seed, index * 16 + static_cast<std::uint64_t>(stream));
}

inline Vec3 normal_vector(Random& random, double sigma) {
  return {random.normal(sigma), random.normal(sigma), random.normal(sigma)};
}

}  // namespace sigmaslam::sim
