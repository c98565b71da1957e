#include "volume/hit_threshold.h"

#include <algorithm>

namespace sigmaslam {
namespace {

constexpr int kReach = 2;   // blocks
constexpr int kRatio = 10;  // of the most hits within reach, to the hits needed
constexpr int kAlwaysEnough = 8;

}  // namespace

HitThreshold::HitThreshold(const Volume& volume) {
  volume.for_each_block([&](const Index3& first, const Block& block) {
    const int most = std::ranges::max(block.all(), {}, &Cell::hits).hits;
    if (most > 0) most_hits_[Volume::key(shifted(first, kBlockBits))] = most;
  });
}

int HitThreshold::at(const Index3& first, int level) {
  if ((first != first_).any()) {
    first_ = first;
    const Index3 centre = shifted(first, kBlockBits);
    int most = 0;
    for_each_index(centre - kReach, centre + kReach, [&](const Index3& block) {
      const auto found = most_hits_.find(Volume::key(block));
      if (found != most_hits_.end()) most = std::max(most, found->second);
    });
    by_neighbours_ = std::min((most + kRatio - 1) / kRatio, kAlwaysEnough);
  }
  return std::max(by_neighbours_, 1 + level);  // coarse cells hold the less certain depths
}

}  // namespace sigmaslam
