#pragma once

#include <vector>

#include "volume/volume.h"

namespace sigmaslam {

struct DistanceSample {
  double distance = 0;           // m; negative inside an obstacle
  Vec3 gradient = Vec3::Zero();  // away from the nearest obstacle
};

/// Signed Euclidean distances on a dense grid. It is a copy: the map may change under it.
class DistanceField {
 public:
  /// `free` has a value for each of `size` cells, x fastest; `origin` is their outer corner.
  DistanceField(const Vec3& origin, double resolution, const Index3& size,
                const std::vector<bool>& free);

  /// Trilinear. Nothing beyond the outermost cells' centres.
  [[nodiscard]] std::optional<DistanceSample> at(const Vec3& point) const;

 private:
  Vec3 origin_;
  double resolution_;
  Index3 size_;
  std::vector<float> distances_;
};

}  // namespace sigmaslam
