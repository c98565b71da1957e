#pragma once

#include "volume/volume.h"

namespace sigmaslam {

/// How many hits the cells on both sides of L = 0 need for it to be a surface. Zero crossings with
/// none are the flanks of the occupied layer at a depth edge. Those with far fewer than the surface
/// beside them come from outliers, mostly behind a wall, where no later image can clear them.
class HitThreshold {
 public:
  explicit HitThreshold(const Volume& volume);

  /// For cells of `level` in the block that starts at `first`. Quick while that stays the same.
  int at(const Index3& first, int level);

 private:
  ankerl::unordered_dense::map<Volume::Key, int, Volume::KeyHash> most_hits_;  // by block
  Index3 first_ = Index3::Constant(INT_MAX);
  int by_neighbours_ = 0;
};

}  // namespace sigmaslam
