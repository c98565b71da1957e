// Messages and image files. The first byte picks the type and the serialisation.

#include <libdeflate.h>

#include <cstring>

#include "harness.h"
#include "io/bag/messages.h"
#include "io/image/codecs.h"
#include "io/image_file.h"

using namespace sigmaslam;

namespace {

/// Without this a changed PNG would get no further than its first checksum.
std::string with_checksums(std::string bytes) {
  if (!bytes.starts_with(kPngSignature)) return bytes;
  for (std::size_t at = kPngSignature.size(); at + 12 <= bytes.size();) {
    std::uint32_t word = 0;
    std::memcpy(&word, &bytes[at], 4);
    const std::size_t size = __builtin_bswap32(word);
    if (at + 12 + size > bytes.size()) break;
    word = __builtin_bswap32(libdeflate_crc32(0, &bytes[at + 4], size + 4));
    std::memcpy(&bytes[at + 8 + size], &word, 4);
    at += 12 + size;
  }
  return bytes;
}

}  // namespace

void fuzz_one(std::string_view input) {
  static const ClassNames classes;
  if (input.empty()) return;
  const Message message{0,
                        (input[0] & 8) == 0 ? Serialisation::kRos1 : Serialisation::kCdr,
                        input.substr(1),
                        {},
                        input.size() - 1};
  switch (input[0] & 7) {
    case 0:
      std::ignore = parse_image(message, kImageType).decode();
      break;
    case 1:
      std::ignore = parse_image(message, kCompressedImageType).decode();
      break;
    case 2:
      parse_imu(message);
      break;
    case 3:
      std::ignore = parse_camera_info(message).raw_camera();
      std::ignore = parse_camera_info(message).rectified_camera();
      break;
    case 4:
      parse_transforms(message, kTfType);
      break;
    case 5:
      parse_transforms(message, kOdometryType);
      break;
    case 6:
      parse_detections(message, classes);
      break;
    default:
      to_grey(decode_image(with_checksums(std::string(message.data))));
  }
}
