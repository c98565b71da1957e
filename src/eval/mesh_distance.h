#pragma once

#include <limits>
#include <memory>
#include <optional>

#include "data/mesh.h"
#include "geometry/vectors.h"

namespace sigmaslam {

/// Finds the nearest point on a mesh's triangles, or among its vertices if it has no triangles.
class MeshDistance {
 public:
  /// The mesh must outlive it.
  explicit MeshDistance(const Mesh& mesh);
  MeshDistance(const MeshDistance&) = delete;
  MeshDistance& operator=(const MeshDistance&) = delete;
  ~MeshDistance();

  /// Nothing if none lies within `radius`. Any thread may call it.
  [[nodiscard]] std::optional<Vec3> nearest(
      const Vec3& point, double radius = std::numeric_limits<double>::infinity()) const;

 private:
  struct Scene;
  std::unique_ptr<Scene> scene_;
};

}  // namespace sigmaslam
