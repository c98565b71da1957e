#include "io/image_file.h"

#include <opencv2/imgproc.hpp>
#include <span>

#include "base/error.h"
#include "io/files.h"
#include "io/image/codecs.h"
#include "io/limits.h"

namespace sigmaslam {
namespace {

cv::Mat to_8_bits(const cv::Mat& image) {
  if (image.depth() == CV_8U) return image;
  if (image.depth() != CV_16U) throw InputError("the image holds floats, so it is not a picture");
  cv::Mat narrow;
  image.convertTo(narrow, CV_8U, 255.0 / 65535);
  return narrow;
}

cv::Mat with_channels(const cv::Mat& image, int channels) {
  if (image.channels() == channels) return image;
  cv::Mat converted;
  cv::cvtColor(image, converted, channels == 1 ? cv::COLOR_RGB2GRAY : cv::COLOR_GRAY2RGB);
  return converted;
}

}  // namespace

void swap_byte_order(cv::Mat& image) {
  CV_Assert(image.isContinuous());
  const std::size_t count = image.total() * image.channels();
  if (image.elemSize1() == 2) {
    for (auto& sample : std::span(image.ptr<std::uint16_t>(), count))
      sample = __builtin_bswap16(sample);
  } else if (image.elemSize1() == 4) {
    for (auto& sample : std::span(image.ptr<std::uint32_t>(), count))
      sample = __builtin_bswap32(sample);
  }
}

cv::Mat decode_image(std::string_view bytes) {
  if (bytes.starts_with(kPngSignature)) return decode_png(bytes);
  if (bytes.starts_with("\xFF\xD8")) return decode_jpeg(bytes);
  if (bytes.starts_with("Pf")) return decode_pfm(bytes);
  throw InputError(bytes.empty() ? "the image is empty"
                                 : "the image is not a PNG, JPEG or grey PFM");
}

cv::Mat read_image(const std::filesystem::path& file) {
  const std::string bytes = read_file(file, limits::kImageFileBytes);
  try {
    return decode_image(bytes);
  } catch (const InputError& error) {
    throw InputError(file, error.what());
  }
}

cv::Mat1b to_grey(const cv::Mat& image) { return to_8_bits(with_channels(image, 1)); }

}  // namespace sigmaslam
