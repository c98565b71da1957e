#include <nanobind/stl/pair.h>

#include <limits>

#include "casters.h"

namespace sigmaslam::python {
namespace {

using namespace nb::literals;
using Points = nb::ndarray<const double, nb::shape<-1, 3>, nb::c_contig, nb::device::cpu>;

template <class Number, std::size_t Columns>
Array<Number, -1, Columns> view(const std::vector<std::array<Number, Columns>>& rows) {
  static const std::array<Number, Columns> none{};
  return {rows.empty() ? none.data() : rows[0].data(), {rows.size(), Columns}};
}

/// Hands the values to NumPy.
template <class Number, nb::ssize_t... Shape>
Array<Number, Shape...> adopt(std::vector<Number> values) {
  values.reserve(1);  // never a null pointer
  auto* held = new std::vector<Number>(std::move(values));
  const nb::capsule owner(
      held, [](void* old) noexcept { delete static_cast<std::vector<Number>*>(old); });
  const auto columns = static_cast<std::size_t>((Shape * ...) * -1);
  const std::array shape{held->size() / columns, columns};
  return {held->data(), sizeof...(Shape), shape.data(), owner};
}

template <class Visit>
void for_each_point(const Points& points, Visit visit) {
  const nb::gil_scoped_release released;
  for (std::size_t i = 0; i < points.shape(0); ++i)
    visit(Vec3{points(i, 0), points(i, 1), points(i, 2)});
}

auto occupancies(const Map& map, const Points& points) {
  std::vector<std::uint8_t> values;
  for_each_point(points, [&](const Vec3& point) {
    values.push_back(static_cast<std::uint8_t>(map.occupancy(point)));
  });
  return adopt<std::uint8_t, -1>(std::move(values));
}

auto clearances(const DistanceField& field, const Points& points) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  std::vector<double> distances;
  std::vector<double> gradients;
  for_each_point(points, [&](const Vec3& point) {
    const Clearance found = field.at(point).value_or(Clearance{kNan, {kNan, kNan, kNan}});
    distances.push_back(found.distance);
    gradients.insert(gradients.end(), found.gradient.begin(), found.gradient.end());
  });
  return std::pair(adopt<double, -1>(std::move(distances)),
                   adopt<double, -1, 3>(std::move(gradients)));
}

}  // namespace

void bind_maps(nb::module_& module) {
  nb::enum_<Occupancy>(module, "Occupancy", nb::is_arithmetic())
      .value("UNKNOWN", Occupancy::kUnknown)
      .value("FREE", Occupancy::kFree)
      .value("OCCUPIED", Occupancy::kOccupied);

  nb::class_<Mesh>(module, "Mesh",
                   "The surface. Triangles are counter-clockwise seen from free space.")
      .def_prop_ro("vertices", [](const Mesh& mesh) { return view(mesh.vertices); })
      .def_prop_ro(
          "colours", [](const Mesh& mesh) { return view(mesh.colours); }, "RGB, for each vertex.")
      .def_prop_ro("triangles", [](const Mesh& mesh) { return view(mesh.triangles); });

  nb::class_<FloorGrid>(module, "FloorGrid", "The map from above, along the world's x and y.")
      .def_ro("resolution", &FloorGrid::resolution)
      .def_ro("origin", &FloorGrid::origin, "The outer corner of cell (0, 0), on the floor.")
      .def_prop_ro(
          "cells",
          [](const FloorGrid& grid) {
            return Array<std::uint8_t, -1, -1>(
                reinterpret_cast<const std::uint8_t*>(grid.cells.data()),
                {static_cast<std::size_t>(grid.height), static_cast<std::size_t>(grid.width)});
          },
          "Values of Occupancy, by [y, x].");

  nb::class_<RayStop>(module, "RayStop", "Where a ray ended.")
      .def_ro("occupancy", &RayStop::occupancy, "FREE if nothing stopped it.")
      .def_ro("distance", &RayStop::distance);

  nb::class_<DistanceField>(module, "DistanceField",
                            "Signed distances to whatever is not known to be free.")
      .def("at", &clearances, "points"_a,
           "The distances and their gradients, for N x 3 points. NaN outside the region.");

  nb::class_<Map>(module, "Map",
                  "The occupancy map at one moment, in the world frame. It never changes.")
      .def("occupancy", &Map::occupancy, "point"_a, WithoutGil(), "Of one point.")
      .def("occupancies", &occupancies, "points"_a, "Values of Occupancy, for N x 3 points.")
      .def("box_occupancy", &Map::box_occupancy, "low"_a, "high"_a, WithoutGil(),
           "OCCUPIED if any voxel that the box touches is, else UNKNOWN if any is, else FREE.")
      .def("sweep_sphere", &Map::sweep_sphere, "start"_a, "end"_a, "radius"_a, WithoutGil(),
           "As box_occupancy, for a sphere that moves along a segment.")
      .def("cast_ray", &Map::cast_ray, "origin"_a, "direction"_a, "range"_a, WithoutGil(),
           "Stops where it enters the first voxel that is not free.")
      .def("distance_field", &Map::distance_field, "low"_a, "high"_a, "resolution"_a, WithoutGil(),
           "Inside a box, whose outside counts as an obstacle.")
      .def("mesh", &Map::mesh, "resolution"_a = 0.0, WithoutGil(),
           "No finer than `resolution`. It takes about a second for a room.")
      .def("floor_grid", &Map::floor_grid, "resolution"_a = 0.0, WithoutGil(),
           "None until a floor is found. The world's z must point up.");

  nb::class_<SavedMap>(module, "SavedMap", "What a map.sigmap holds for queries.")
      .def_ro("map", &SavedMap::map)
      .def_ro("objects", &SavedMap::objects);
  module.def("read_map", &read_map, "file"_a, "config"_a = Config(), WithoutGil(),
             "Opens a map.sigmap.");
}

}  // namespace sigmaslam::python
