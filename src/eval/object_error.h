#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "data/map_object.h"

namespace sigmaslam {

/// The class, position, size and, if it is there, covariance of each entry of an objects.json.
/// Throws InputError.
std::vector<MapObject> read_objects(const std::filesystem::path& file);

/// The errors are over the matched pairs, and NaN where there are none.
struct ObjectErrors {
  int matched = 0;
  double precision = 0;
  double recall = 0;
  double f1 = 0;
  double position_rmse = 0;  // m
  double size_error = 0;     // the mean of |size - true size| / |true size|, with sorted extents
  double nees = 0;           // 3 is ideal; NaN unless all covariances are positive definite
  double coverage = 0;       // of the 95.45% ellipsoid
};

/// Matches objects of one class, one to one, up to `max_distance` apart.
ObjectErrors object_errors(std::span<const MapObject> estimates, std::span<const MapObject> truth,
                           double max_distance);

}  // namespace sigmaslam
