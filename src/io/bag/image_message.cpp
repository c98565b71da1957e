// From the pixels of sensor_msgs/Image and CompressedImage to grey, RGB or depth.

#include <algorithm>
#include <atomic>
#include <opencv2/imgproc.hpp>

#include "io/bag/messages.h"
#include "io/byte_reader.h"
#include "io/image/codecs.h"
#include "io/image_file.h"
#include "io/limits.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

constexpr int kAsItIs = -1;

struct Encoding {
  std::string_view name;
  int type;
  int conversion;
};

constexpr auto kEncodings = std::to_array<Encoding>({
    {"mono8", CV_8UC1, kAsItIs},
    {"8uc1", CV_8UC1, kAsItIs},
    {"mono16", CV_16UC1, kAsItIs},
    {"16uc1", CV_16UC1, kAsItIs},
    {"32fc1", CV_32FC1, kAsItIs},
    {"rgb8", CV_8UC3, kAsItIs},
    {"bgr8", CV_8UC3, cv::COLOR_BGR2RGB},
    {"8uc3", CV_8UC3, cv::COLOR_BGR2RGB},
    {"rgba8", CV_8UC4, cv::COLOR_RGBA2RGB},
    {"bgra8", CV_8UC4, cv::COLOR_BGRA2RGB},
    {"8uc4", CV_8UC4, cv::COLOR_BGRA2RGB},
    {"rgb16", CV_16UC3, kAsItIs},
    {"bgr16", CV_16UC3, cv::COLOR_BGR2RGB},
    {"rgba16", CV_16UC4, cv::COLOR_RGBA2RGB},
    {"bgra16", CV_16UC4, cv::COLOR_BGRA2RGB},
    {"bayer_rggb8", CV_8UC1, cv::COLOR_BayerRGGB2RGB},
    {"bayer_bggr8", CV_8UC1, cv::COLOR_BayerBGGR2RGB},
    {"bayer_gbrg8", CV_8UC1, cv::COLOR_BayerGBRG2RGB},
    {"bayer_grbg8", CV_8UC1, cv::COLOR_BayerGRBG2RGB},
    {"bayer_rggb16", CV_16UC1, cv::COLOR_BayerRGGB2RGB},
    {"bayer_bggr16", CV_16UC1, cv::COLOR_BayerBGGR2RGB},
    {"bayer_gbrg16", CV_16UC1, cv::COLOR_BayerGBRG2RGB},
    {"bayer_grbg16", CV_16UC1, cv::COLOR_BayerGRBG2RGB},
    {"yuv422", CV_8UC2, cv::COLOR_YUV2RGB_UYVY},
    {"uyvy", CV_8UC2, cv::COLOR_YUV2RGB_UYVY},
    {"yuv422_yuy2", CV_8UC2, cv::COLOR_YUV2RGB_YUY2},
    {"yuyv", CV_8UC2, cv::COLOR_YUV2RGB_YUY2},
});

const Encoding& encoding_named(std::string_view name) {
  const auto* found = std::ranges::find(kEncodings, lower_case(name), &Encoding::name);
  if (found != kEncodings.end()) return *found;
  throw InputError(fmt::format(
      "the encoding {} is not mono, RGB, BGR, Bayer, YUV 4:2:2, 16UC1 or 32FC1", excerpt(name)));
}

cv::Mat convert(const cv::Mat& image, int conversion) {
  if (conversion == kAsItIs) return image;
  if (image.cols < 3 || image.rows < 3 || (image.channels() == 2 && image.cols % 2 != 0)) {
    throw InputError(fmt::format("{}x{} is no size for its encoding", image.cols, image.rows));
  }
  cv::Mat converted;
  cv::cvtColor(image, converted, conversion);
  return converted;
}

/// Uses the memory of an earlier image that nobody holds any more. The allocator would give it back
/// to the system, and a fresh page costs more than reading into it does.
cv::Mat recycled_image(int rows, int columns, int type) {
  thread_local std::array<cv::Mat, 4> images;  // a stereo pair, and the one before it
  for (cv::Mat& image : images) {
    if (image.u != nullptr && std::atomic_ref(image.u->refcount).load() > 1) continue;
    image.create(rows, columns, type);
    return image;
  }
  return {cv::Size(columns, rows), type};
}

void copy_rows(const ImageMessage& message, std::size_t step, cv::Mat& image) {
  if (message.source.fetch && step == image.step) {
    message.source.fetch(message.offset, {image.ptr<char>(), step * image.rows});
    return;
  }
  const Message whole = message.source.in_memory();
  for (int y = 0; y < image.rows; ++y) {
    std::memcpy(image.ptr(y), &whole.data[message.offset + y * step], image.step);
  }
}

cv::Mat decode_raw(const ImageMessage& message) {
  const Encoding& encoding = encoding_named(message.encoding);
  limits::check_image_size(message.width, message.height);
  const std::size_t row_bytes = std::size_t{message.width} * CV_ELEM_SIZE(encoding.type);
  const std::size_t step = message.step == 0 ? row_bytes : message.step;
  if (step < row_bytes || message.size < step * (message.height - 1) + row_bytes) {
    throw InputError(fmt::format("{} bytes in rows of {} are too few for {}x{} {}", message.size,
                                 step, message.width, message.height, encoding.name));
  }
  cv::Mat image = recycled_image(static_cast<int>(message.height), static_cast<int>(message.width),
                                 encoding.type);
  copy_rows(message, step, image);
  if (message.big_endian) swap_byte_order(image);
  return convert(image, encoding.conversion);
}

/// Wilson's run-length and variable-length code (2017): runs of zeros and of other values, the
/// latter as zigzag differences. Numbers come three bits to a nibble, eight nibbles to a word.
cv::Mat decode_rvl(ByteReader bytes) {
  const auto width = bytes.get<std::uint32_t>();
  const auto height = bytes.get<std::uint32_t>();
  limits::check_image_size(width, height);
  std::uint32_t word = 0;
  int nibbles = 0;
  const auto number = [&] {
    std::uint32_t value = 0;
    for (int shift = 0; shift < 32; shift += 3) {
      if (nibbles == 0) word = bytes.get<std::uint32_t>();
      nibbles = (nibbles + 7) % 8;
      const std::uint32_t nibble = word >> (4 * nibbles);
      value |= (nibble & 7) << shift;
      if ((nibble & 8) == 0) return value;
    }
    throw InputError("its RVL data are corrupt");
  };
  cv::Mat_<std::uint16_t> image(static_cast<int>(height), static_cast<int>(width),
                                std::uint16_t{0});
  std::uint16_t depth = 0;
  for (std::size_t at = 0; at < image.total();) {
    at += number();
    const std::size_t end = at + number();
    if (end > image.total()) throw InputError("its RVL data are corrupt");
    for (; at < end; ++at) {
      const std::uint32_t zigzag = number();
      depth += (zigzag >> 1) ^ (0 - (zigzag & 1));
      image[0][at] = depth;
    }
  }
  return image;
}

/// compressed_depth_image_transport: a header, then 16 bits a pixel. Floats are kept as inverse
/// depth: value = a / depth + b.
cv::Mat decode_compressed_depth(std::string_view format, std::string_view data) {
  if (data.starts_with(kPngSignature)) return decode_png(data);
  ByteReader bytes(data);
  bytes.take(4);
  const auto a = bytes.get<float>();
  const auto b = bytes.get<float>();
  cv::Mat image = format.ends_with("rvl") ? decode_rvl(bytes) : decode_image(bytes.rest());
  if (!format.starts_with("32fc1") || image.type() != CV_16UC1) return image;
  cv::Mat1f depth(image.size());
  std::ranges::transform(std::span(image.ptr<std::uint16_t>(), image.total()), depth[0],
                         [&](float value) { return value == 0 ? 0 : a / (value - b); });
  return depth;
}

}  // namespace

cv::Mat ImageMessage::decode() const {
  if (!compressed) return decode_raw(*this);
  const Message whole = source.in_memory();
  const std::string_view data = whole.data.substr(offset, size);
  // "png", or "ENCODING; jpeg compressed STORED_AS", or "ENCODING; compressedDepth [png|rvl]"
  const std::string format = lower_case(trim(encoding));
  if (format.find("compresseddepth") != std::string::npos)
    return decode_compressed_depth(format, data);
  cv::Mat image = decode_image(data);
  if (format.starts_with("bayer_") && image.channels() == 1 && image.depth() != CV_32F) {
    return convert(image, encoding_named(format.substr(0, format.find(';'))).conversion);
  }
  // OpenCV's encoders take what they are given for BGR.
  const bool swapped = format.ends_with("compressed rgb8") && image.channels() == 3;
  return convert(image, swapped ? cv::COLOR_BGR2RGB : kAsItIs);
}

}  // namespace sigmaslam
