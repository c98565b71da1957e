#pragma once

#include <cstddef>
#include <cstdint>

namespace sigmaslam {

/// Undoes one row's PNG filter (0 to 4). `above` is the finished row before it, or zeros.
/// A pixel has 1, 2, 3, 4 or 6 bytes.
void unfilter_png_row(int filter, std::size_t pixel_bytes, const std::uint8_t* filtered,
                      const std::uint8_t* above, std::uint8_t* row, std::size_t size);

}  // namespace sigmaslam
