#pragma once

#include <cstddef>
#include <cstdint>

/// What a file may ask of us. All lie well above real use; docs/recordings.md lists them.
namespace sigmaslam::limits {

constexpr std::size_t kMegabyte = std::size_t{1} << 20;

constexpr std::int64_t kImageSide = 16384;
constexpr std::int64_t kImagePixels = std::int64_t{1} << 26;
constexpr std::size_t kImageFileBytes = 512 * kMegabyte;
constexpr std::size_t kLineBytes = kMegabyte;

}  // namespace sigmaslam::limits
