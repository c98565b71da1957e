#pragma once

#include <cstddef>
#include <cstdint>

#include "base/error.h"

/// What a file may ask of us. All lie well above real use; docs/recordings.md lists them.
namespace sigmaslam::limits {

constexpr std::size_t kMegabyte = std::size_t{1} << 20;

constexpr std::int64_t kImageSide = 16384;
constexpr std::int64_t kImagePixels = std::int64_t{1} << 26;
constexpr std::size_t kImageFileBytes = 512 * kMegabyte;
constexpr std::size_t kRecordBytes = 512 * kMegabyte;  // of a bag, stored or decompressed
constexpr std::size_t kChannels = 65536;               // in one file of a bag
constexpr std::size_t kFileInflation = 100;            // of a whole bag file, beyond kRecordBytes
constexpr std::size_t kLineBytes = kMegabyte;
constexpr std::size_t kYamlBytes = 2 * kMegabyte;
constexpr std::size_t kDetectionFileBytes = 1024 * kMegabyte;
constexpr std::size_t kNesting = 64;
constexpr std::size_t kCameras = 32;

/// Throws InputError for an image without pixels or past the limits. Call it before allocating.
inline void check_image_size(std::int64_t width, std::int64_t height) {
  if (width < 1 || height < 1 || width > kImageSide || height > kImageSide ||
      width * height > kImagePixels) {
    throw InputError(
        fmt::format("the image claims {}x{} pixels; the limits are {} a side, {} in all", width,
                    height, kImageSide, kImagePixels));
  }
}

}  // namespace sigmaslam::limits
