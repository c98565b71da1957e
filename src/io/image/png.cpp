#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <cstring>
#include <memory>
#include <opencv2/imgproc.hpp>

#include "base/error.h"
#include "io/byte_reader.h"
#include "io/image/codecs.h"
#include "io/image/png_filters.h"
#include "io/image_file.h"
#include "io/limits.h"

namespace sigmaslam {
namespace {

enum ColourType : std::uint8_t { kGrey = 0, kRgb = 2, kRgba = 6 };

// Deflate, the usual filters, no interlacing.
constexpr std::string_view kPlainMethods("\0\0\0", 3);

struct Chunk {
  std::string_view type;
  std::string_view data;
};

std::uint32_t big_endian(ByteReader& bytes) {
  return __builtin_bswap32(bytes.get<std::uint32_t>());
}

Chunk take_chunk(ByteReader& png) {
  const std::uint64_t size = big_endian(png);
  const std::string_view checked = png.take(4 + size);
  const bool critical = (checked[0] & 0x20) == 0;
  if (big_endian(png) != libdeflate_crc32(0, checked.data(), checked.size()) && critical) {
    throw InputError("a checksum is wrong");
  }
  return {checked.substr(0, 4), checked.substr(4)};
}

std::string gather_pixel_data(ByteReader& png) {
  std::string deflated;
  deflated.reserve(png.rest().size());
  for (Chunk chunk = take_chunk(png); chunk.type != "IEND"; chunk = take_chunk(png)) {
    if (chunk.type == "IDAT") deflated += chunk.data;
  }
  return deflated;
}

/// A camera's noise leaves mostly literals, of which ISA-L decodes several in one look-up.
void inflate(std::string deflated, cv::Mat1b& rows) {
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_ZLIB;
  state->next_in = reinterpret_cast<std::uint8_t*>(deflated.data());
  state->avail_in = deflated.size();
  state->next_out = rows.data;
  state->avail_out = rows.total();
  if (isal_inflate_stateless(state.get()) != ISAL_DECOMP_OK || state->total_out != rows.total()) {
    throw InputError("its pixel data are corrupt");
  }
}

cv::Mat decode_pixels(std::string deflated, int width, int height, int type) {
  constexpr int kLastFilter = 4;
  constexpr std::size_t kMostInflation = 1032;  // the best that deflate can do
  const int row_bytes = width * CV_ELEM_SIZE(type);
  if (static_cast<std::size_t>(row_bytes) * height > kMostInflation * deflated.size()) {
    throw InputError("it has too little pixel data for its size");
  }
  cv::Mat1b rows(height, row_bytes + 1);  // each starts with its filter
  inflate(std::move(deflated), rows);
  cv::Mat image(height, width, type);
  const std::vector<std::uint8_t> zeros(row_bytes);
  for (int y = 0; y < height; ++y) {
    if (rows(y, 0) > kLastFilter) throw InputError("a row has an unknown filter");
    unfilter_png_row(rows(y, 0), image.elemSize(), &rows(y, 1),
                     y == 0 ? zeros.data() : image.ptr(y - 1), image.ptr(y), row_bytes);
  }
  swap_byte_order(image);
  if (image.channels() == 4) cv::cvtColor(image, image, cv::COLOR_RGBA2RGB);
  return image;
}

/// An empty image for the kinds that cameras do not write.
cv::Mat decode_common_png(std::string_view bytes) {
  ByteReader png(bytes.substr(kPngSignature.size()));
  const Chunk first = take_chunk(png);
  if (first.type != "IHDR") throw InputError("it has no header");
  ByteReader header(first.data);
  const std::uint32_t width = big_endian(header);
  const std::uint32_t height = big_endian(header);
  limits::check_image_size(width, height);
  const int bits = header.get<std::uint8_t>();
  const int colour = header.get<std::uint8_t>();
  const int channels = colour == kGrey ? 1 : colour == kRgb ? 3 : colour == kRgba ? 4 : 0;
  const bool common = channels > 0 && (bits == 8 || (bits == 16 && channels < 4));
  if (!common || header.rest() != kPlainMethods) return {};
  return decode_pixels(gather_pixel_data(png), static_cast<int>(width), static_cast<int>(height),
                       CV_MAKETYPE(bits == 8 ? CV_8U : CV_16U, channels));
}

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

cv::Mat decode_png(std::string_view bytes) {
  try {
    const cv::Mat image = decode_common_png(bytes);
    return image.empty() ? decode_png_with_libpng(bytes) : image;
  } catch (const InputError& error) {
    throw InputError(fmt::format("bad PNG: {}", error.what()));
  }
}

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
  header += kPlainMethods;
  std::string png(kPngSignature);
  append_chunk(png, "IHDR", header);
  append_chunk(png, "IDAT", deflated);
  append_chunk(png, "IEND", "");
  return png;
}

}  // namespace sigmaslam
