#include <libdeflate.h>

#include <cstring>
#include <memory>

#include "base/error.h"
#include "io/image/codecs.h"
#include "io/image_file.h"

namespace sigmaslam {
namespace {

enum ColourType : std::uint8_t { kGrey = 0, kRgb = 2 };

void append_big_endian(std::string& bytes, std::uint32_t value) {
  for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(value >> shift);
}

void append_chunk(std::string& png, std::string_view type, std::string_view data) {
  append_big_endian(png, data.size());
  const std::size_t start = png.size();
  png.append(type).append(data);
  append_big_endian(png, libdeflate_crc32(0, png.data() + start, png.size() - start));
}

}  // namespace

cv::Mat decode_png(std::string_view bytes) { return decode_png_with_libpng(bytes); }

std::string encode_png(const cv::Mat& image) {
  CV_Assert(image.channels() == 1 || image.channels() == 3);
  CV_Assert(image.depth() == CV_8U || image.depth() == CV_16U);
  cv::Mat samples = image.clone();
  swap_byte_order(samples);

  // Each byte as its difference from the pixel to its left (filter 1): quick both ways.
  const std::size_t pixel_bytes = image.elemSize();
  const std::size_t row_bytes = image.cols * pixel_bytes;
  std::vector<std::uint8_t> filtered((row_bytes + 1) * image.rows, 1);
  for (int y = 0; y < image.rows; ++y) {
    const std::uint8_t* row = samples.ptr(y);
    std::uint8_t* out = &filtered[y * (row_bytes + 1) + 1];
    std::memcpy(out, row, pixel_bytes);
    for (std::size_t x = pixel_bytes; x < row_bytes; ++x) out[x] = row[x] - row[x - pixel_bytes];
  }

  constexpr int kLevel = 2;
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(kLevel), &libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::string deflated(libdeflate_zlib_compress_bound(compressor.get(), filtered.size()), '\0');
  deflated.resize(libdeflate_zlib_compress(compressor.get(), filtered.data(), filtered.size(),
                                           deflated.data(), deflated.size()));

  std::string header;
  append_big_endian(header, image.cols);
  append_big_endian(header, image.rows);
  header += static_cast<char>(8 * image.elemSize1());
  header += static_cast<char>(image.channels() == 1 ? kGrey : kRgb);
  header.append(3, '\0');  // deflate, the usual filters, no interlacing
  std::string png(kPngSignature);
  append_chunk(png, "IHDR", header);
  append_chunk(png, "IDAT", deflated);
  append_chunk(png, "IEND", "");
  return png;
}

}  // namespace sigmaslam
