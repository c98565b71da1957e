#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "sigmaslam/sigmaslam.h"

namespace nb = nanobind;

NB_MAKE_OPAQUE(std::vector<sigmaslam::StampedPose>);

namespace sigmaslam::python {

using OptionalPath = std::optional<std::filesystem::path>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

template <class Number, nb::ssize_t... Shape>
using Array = nb::ndarray<nb::numpy, const Number, nb::shape<Shape...>>;

void bind_values(nb::module_& module);
void bind_maps(nb::module_& module);
void bind_systems(nb::module_& module);

/// False unless `source` holds just that many numbers.
bool read_numbers(nb::handle source, double* numbers, std::size_t count) noexcept;

/// A copy; square if it has 9 or 36 numbers. It is read-only, so that writing to one of its
/// elements is an error and not a change that is lost.
nb::handle make_array(const double* numbers, std::size_t count) noexcept;

/// A read-only array is used in place. One that may yet be written to is copied.
Image image_of(nb::handle source);
nb::handle make_array(const Image& image) noexcept;

}  // namespace sigmaslam::python

// NOLINTBEGIN(readability-identifier-naming): nanobind's names
namespace nanobind::detail {

template <std::size_t Count>
struct type_caster<std::array<double, Count>> {
  using Numbers = std::array<double, Count>;
  NB_TYPE_CASTER(Numbers, io_name("numpy.typing.ArrayLike", "numpy.typing.NDArray[numpy.float64]"))

  bool from_python(handle source, std::uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    return sigmaslam::python::read_numbers(source, value.data(), Count);
  }
  static handle from_cpp(const Numbers& numbers, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) noexcept {
    return sigmaslam::python::make_array(numbers.data(), Count);
  }
};

template <>
struct type_caster<sigmaslam::Image> {
  NB_TYPE_CASTER(sigmaslam::Image, const_name("numpy.typing.NDArray[typing.Any]"))

  bool from_python(handle source, std::uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    try {
      value = sigmaslam::python::image_of(source);
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }
  static handle from_cpp(const sigmaslam::Image& image, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) noexcept {
    return sigmaslam::python::make_array(image);
  }
};

}  // namespace nanobind::detail
// NOLINTEND(readability-identifier-naming)
