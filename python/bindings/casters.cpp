#include "casters.h"

#include <algorithm>
#include <mutex>
#include <utility>

namespace sigmaslam::python {
namespace {

/// Arrays that a thread has done with. Waiting for the GIL to free one would hold up tracking, so
/// the next call from Python frees them.
class Graveyard {
 public:
  static Graveyard& instance() {
    static auto* const graveyard = new Graveyard;  // threads may outlive statics
    return *graveyard;
  }

  void bury(PyObject* array) {
    const std::scoped_lock lock(mutex_);
    arrays_.push_back(array);
  }

  void clear() {
    std::unique_lock lock(mutex_);
    const std::vector<PyObject*> arrays = std::exchange(arrays_, {});
    lock.unlock();
    for (PyObject* array : arrays) Py_DECREF(array);
  }

 private:
  std::mutex mutex_;
  std::vector<PyObject*> arrays_;
};

void release(PyObject* array) {
  // Once Python has shut down, it tells every thread that it holds the GIL.
  if (Py_IsInitialized() != 0 && PyGILState_Check() != 0) {
    Py_DECREF(array);
  } else {
    Graveyard::instance().bury(array);
  }
}

nb::object numpy(const char* name) { return nb::module_::import_("numpy").attr(name); }

nb::dlpack::dtype dtype_of(PixelFormat format) {
  if (format == PixelFormat::kMillimetres) return nb::dtype<std::uint16_t>();
  return format == PixelFormat::kMetres ? nb::dtype<float>() : nb::dtype<std::uint8_t>();
}

}  // namespace

bool read_numbers(nb::handle source, double* numbers, std::size_t count) noexcept {
  try {
    const auto array = nb::cast<nb::ndarray<const double, nb::c_contig>>(
        numpy("ascontiguousarray")(source, "float64"));
    if (array.size() != count) return false;
    std::copy_n(array.data(), count, numbers);
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

nb::handle make_array(const double* numbers, std::size_t count) noexcept {
  const std::size_t side = count == 9 ? 3 : count == 36 ? 6 : count;
  const std::array shape{side, side};
  const nb::bytes copy(numbers, count * sizeof(double));
  return nb::ndarray<nb::numpy, const double>(static_cast<const double*>(copy.data()),
                                              side == count ? 1 : 2, shape.data(), copy)
      .cast()
      .release();
}

Image image_of(nb::handle source) {
  Graveyard::instance().clear();
  if (source.is_none()) return {};
  nb::object array = numpy("asarray")(source);
  const nb::object flags = array.attr("flags");
  if (nb::cast<bool>(flags.attr("writeable")) || !nb::cast<bool>(flags.attr("c_contiguous")))
    array = array.attr("copy")();
  if (array.attr("dtype").equal(numpy("float64"))) array = array.attr("astype")("float32");
  if (array.attr("dtype").equal(numpy("bool_"))) array = array.attr("view")("uint8");
  const auto pixels = nb::cast<nb::ndarray<nb::ro, nb::device::cpu>>(array);
  if (pixels.ndim() != 2 && pixels.ndim() != 3) throw nb::type_error();
  const std::size_t channels = pixels.ndim() == 3 ? pixels.shape(2) : 1;
  for (const PixelFormat format :
       {PixelFormat::kGrey, PixelFormat::kRgb, PixelFormat::kMillimetres, PixelFormat::kMetres}) {
    if (pixels.dtype() != dtype_of(format) || channels != (format == PixelFormat::kRgb ? 3 : 1))
      continue;
    return {static_cast<int>(pixels.shape(1)),
            static_cast<int>(pixels.shape(0)),
            format,
            pixels.data(),
            0,
            std::shared_ptr<PyObject>(array.release().ptr(), release)};
  }
  throw nb::type_error();
}

nb::handle make_array(const Image& image) noexcept {
  if (image.pixels == nullptr) return nb::none().release();
  const nb::dlpack::dtype dtype = dtype_of(image.format);
  const std::int64_t channels = image.format == PixelFormat::kRgb ? 3 : 1;
  const auto row = static_cast<std::int64_t>(image.stride * 8 / dtype.bits);
  const std::array<std::size_t, 3> shape{static_cast<std::size_t>(image.height),
                                         static_cast<std::size_t>(image.width), 3};
  const std::array<std::int64_t, 3> strides{row == 0 ? channels * image.width : row, channels, 1};
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): nanobind lets no caster throw
  const nb::capsule owner(new Image(image),
                          [](void* held) noexcept { delete static_cast<Image*>(held); });
  return nb::ndarray<nb::numpy, nb::ro>(image.pixels, channels == 3 ? 3 : 2, shape.data(), owner,
                                        strides.data(), dtype)
      .cast()
      .release();
}

}  // namespace sigmaslam::python
