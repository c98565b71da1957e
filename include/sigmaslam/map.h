#pragma once

#include "sigmaslam/values.h"

namespace sigmaslam::v1 {

enum class Occupancy : std::uint8_t { kUnknown, kFree, kOccupied };

struct Mesh {
  std::vector<std::array<float, 3>> vertices{};
  std::vector<std::array<std::uint8_t, 3>> colours{};     // RGB, for each vertex
  std::vector<std::array<std::uint32_t, 3>> triangles{};  // counter-clockwise from free space
};

/// The map from above, along the world's x and y.
struct FloorGrid {
  int width = 0;
  int height = 0;
  double resolution = 0;
  Vec3 origin{};                   // the outer corner of cell (0, 0), on the floor
  std::vector<Occupancy> cells{};  // cell (x, y) is at y * width + x
};

struct RayStop {
  Occupancy occupancy = Occupancy::kFree;  // free if nothing stopped the ray
  double distance = 0;
};

struct Clearance {
  double distance = 0;  // negative inside an obstacle
  Vec3 gradient{};      // away from the nearest obstacle
};

/// Distances to whatever is not known to be free, the outside of its region included.
class SIGMASLAM_API DistanceField {
 public:
  struct State;
  explicit DistanceField(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  /// Nothing outside the region.
  [[nodiscard]] std::optional<Clearance> at(const Vec3& point) const;

 private:
  std::shared_ptr<const State> state_;
};

/// The occupancy map at one moment, in the world frame. It never changes, is cheap to copy, and may
/// be asked from any number of threads while mapping goes on.
class SIGMASLAM_API Map {
 public:
  struct State;
  explicit Map(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  [[nodiscard]] Occupancy occupancy(const Vec3& point) const;

  /// Occupied if any voxel that the box touches is, else unknown if any is, else free.
  [[nodiscard]] Occupancy box_occupancy(const Vec3& low, const Vec3& high) const;

  /// The same for a sphere that moves along a segment.
  [[nodiscard]] Occupancy sweep_sphere(const Vec3& from, const Vec3& to, double radius) const;

  /// Stops where it enters the first voxel that is not free.
  [[nodiscard]] RayStop cast_ray(const Vec3& origin, const Vec3& direction, double range) const;

  [[nodiscard]] DistanceField distance_field(const Vec3& low, const Vec3& high,
                                             double resolution) const;

  /// The first call of these two fuses the submaps, which takes about a second for a room. Neither
  /// is finer than `resolution`.
  [[nodiscard]] Mesh mesh(double resolution = 0) const;

  /// Nothing until a floor is found. The world's z must point up.
  [[nodiscard]] std::optional<FloorGrid> floor_grid(double resolution = 0) const;

 private:
  std::shared_ptr<const State> state_;
};

/// What a map.sigmap holds for queries.
struct SavedMap {
  Map map;
  std::vector<Object> objects{};
};

SIGMASLAM_API SavedMap read_map(const std::filesystem::path& file, const Config& config = {});

}  // namespace sigmaslam::v1
