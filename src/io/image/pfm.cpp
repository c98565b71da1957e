#include <bit>
#include <cstring>

#include "base/error.h"
#include "io/image/codecs.h"
#include "io/image_file.h"
#include "io/limits.h"
#include "io/text.h"

namespace sigmaslam {

static_assert(std::endian::native == std::endian::little, "the binary formats assume it");

// "Pf", width, height, a scale whose sign is the byte order, one blank, then rows bottom up.

cv::Mat decode_pfm(std::string_view bytes) {
  const auto word = [&] {
    constexpr std::string_view kBlanks = " \t\r\n";
    bytes.remove_prefix(std::min(bytes.find_first_not_of(kBlanks), bytes.size()));
    const std::string_view found = bytes.substr(0, bytes.find_first_of(kBlanks));
    bytes.remove_prefix(std::min(found.size() + 1, bytes.size()));
    return found;
  };
  word();
  const auto width = parse_number<int>(word());
  const auto height = parse_number<int>(word());
  const auto scale = parse_number<double>(word());
  if (!width || !height || !scale) throw InputError("bad PFM: its header cannot be read");
  limits::check_image_size(*width, *height);
  const std::size_t row_bytes = *width * sizeof(float);
  if (bytes.size() != row_bytes * *height) {
    throw InputError(fmt::format("bad PFM: {} bytes of pixels where {} belong", bytes.size(),
                                 row_bytes * *height));
  }
  cv::Mat image(*height, *width, CV_32FC1);
  for (int y = 0; y < image.rows; ++y) {
    std::memcpy(image.ptr(image.rows - 1 - y), bytes.data() + y * row_bytes, row_bytes);
  }
  if (*scale > 0) swap_byte_order(image);
  return image;
}

std::string encode_pfm(const cv::Mat1f& image) {
  std::string bytes = fmt::format("Pf\n{} {}\n-1\n", image.cols, image.rows);
  for (int y = image.rows - 1; y >= 0; --y) {
    bytes.append(image.ptr<char>(y), image.cols * sizeof(float));
  }
  return bytes;
}

}  // namespace sigmaslam
