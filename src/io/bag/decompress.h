#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "io/files.h"

namespace sigmaslam {

enum class Compression { kNone, kBzip2, kLz4, kZstd };

constexpr std::string_view kZstdMagic = "\x28\xB5\x2F\xFD";

/// From a bag's name for it. Throws InputError for an unknown one.
Compression compression_named(std::string_view name);

/// All that `packed` gives, even if it is cut off. Throws InputError if it is corrupt or gives more
/// than `max_bytes`. Memory follows the real output, not what a header claims.
std::string decompress(Compression compression, std::string_view packed, std::size_t max_bytes);

/// Unpacks a zstd file of any size into another, as far as it goes.
void decompress_zstd_file(const InputFile& packed, const std::filesystem::path& unpacked);

}  // namespace sigmaslam
