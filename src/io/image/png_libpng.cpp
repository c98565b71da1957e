#include <png.h>

#include <cstring>
#include <string>

#include "base/error.h"
#include "io/image/codecs.h"
#include "io/limits.h"

namespace sigmaslam {
namespace {

/// libpng's simplified interface would apply gamma, which changes a depth image's values.
/// conda-forge's and the distributions' builds let exceptions pass through its frames.
class LibpngReader {
 public:
  explicit LibpngReader(std::string_view bytes) : rest_(bytes) {
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_read_fn(png_, &rest_, read);
  }
  LibpngReader(const LibpngReader&) = delete;
  LibpngReader& operator=(const LibpngReader&) = delete;
  ~LibpngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  cv::Mat decode() {
    png_read_info(png_, info_);
    limits::check_image_size(png_get_image_width(png_, info_), png_get_image_height(png_, info_));
    png_set_expand(png_);
    png_set_strip_alpha(png_);
    png_set_swap(png_);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    cv::Mat image(static_cast<int>(png_get_image_height(png_, info_)),
                  static_cast<int>(png_get_image_width(png_, info_)),
                  CV_MAKETYPE(png_get_bit_depth(png_, info_) == 16 ? CV_16U : CV_8U,
                              png_get_channels(png_, info_)));
    for (int pass = 0; pass < passes; ++pass) {
      for (int y = 0; y < image.rows; ++y) png_read_row(png_, image.ptr(y), nullptr);
    }
    png_read_end(png_, nullptr);
    return image;
  }

 private:
  static void read(png_structp png, png_bytep into, std::size_t count) {
    auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (count > rest.size()) png_error(png, "it ends too soon");
    std::memcpy(into, rest.data(), count);
    rest.remove_prefix(count);
  }
  static void fail(png_structp /*png*/, const char* cause) { throw InputError(cause); }
  static void ignore(png_structp /*png*/, const char* /*warning*/) {}

  std::string_view rest_;
  png_structp png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, ignore);
  png_infop info_ = png_create_info_struct(png_);
};

}  // namespace

cv::Mat decode_png_with_libpng(std::string_view bytes) { return LibpngReader(bytes).decode(); }

}  // namespace sigmaslam
