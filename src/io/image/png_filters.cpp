#include "io/image/png_filters.h"

#include <algorithm>
#include <array>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/image/png_filters.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sigmaslam::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// The Sub filter is a running sum. Gives how many bytes it did: whole pixels, all but the last
/// few.
template <int PixelBytes>
std::size_t sum_along(const std::uint8_t* filtered, std::uint8_t* row, std::size_t size) {
  std::size_t x = 0;
#if HWY_TARGET != HWY_SCALAR
  constexpr int kStep = 16 / PixelBytes * PixelBytes;
  const hn::Full128<std::uint8_t> tag;
  HWY_ALIGN std::array<std::uint8_t, 16> last_pixel{};
  for (int i = 0; i < 16; ++i) last_pixel[i] = kStep - PixelBytes + i % PixelBytes;
  const auto spread = hn::Load(tag, last_pixel.data());
  auto carried = hn::Zero(tag);
  for (; x + 16 <= size; x += kStep) {
    auto sums = hn::LoadU(tag, filtered + x);
    sums = hn::Add(sums, hn::ShiftLeftBytes<PixelBytes>(tag, sums));
    sums = hn::Add(sums, hn::ShiftLeftBytes<2 * PixelBytes>(tag, sums));
    if constexpr (4 * PixelBytes < kStep)
      sums = hn::Add(sums, hn::ShiftLeftBytes<4 * PixelBytes>(tag, sums));
    if constexpr (8 * PixelBytes < kStep)
      sums = hn::Add(sums, hn::ShiftLeftBytes<8 * PixelBytes>(tag, sums));
    hn::StoreU(hn::Add(sums, carried), tag, row + x);
    carried = hn::Add(carried, hn::TableLookupBytes(sums, spread));
  }
#endif
  return x;
}

/// The one of the three that is nearest to left + up - corner, in the order that PNG breaks ties.
/// With the smaller and larger of left and up, that takes two comparisons and no branch.
HWY_INLINE int paeth(int left, int up, int corner) {
  const int threshold = 3 * corner - up - left;
  const int low = std::min(left, up);
  const int high = std::max(left, up);
  const int unless_high = high <= threshold ? low : corner;
  return threshold <= low ? high : unless_high;
}

/// Goes on from byte `start`. Each channel's left neighbour stays in a register.
template <int PixelBytes, class Predict>
HWY_INLINE void add_prediction(const std::uint8_t* filtered, const std::uint8_t* above,
                               std::uint8_t* row, std::size_t start, std::size_t size,
                               Predict predict) {
  std::array<int, PixelBytes> left{};
  std::array<int, PixelBytes> corner{};
  if (start > 0) std::copy_n(row + start - PixelBytes, PixelBytes, left.begin());
  for (std::size_t x = start; x < size; x += PixelBytes) {
#pragma GCC unroll 6
    for (int c = 0; c < PixelBytes; ++c) {
      const int up = above[x + c];
      left[c] = (filtered[x + c] + predict(left[c], up, corner[c])) & 0xFF;
      corner[c] = up;
      row[x + c] = left[c];
    }
  }
}

void add_above(const std::uint8_t* filtered, const std::uint8_t* above, std::uint8_t* row,
               std::size_t size) {
  const hn::ScalableTag<std::uint8_t> tag;
  std::size_t x = 0;
  for (; x + hn::Lanes(tag) <= size; x += hn::Lanes(tag)) {
    hn::StoreU(hn::Add(hn::LoadU(tag, filtered + x), hn::LoadU(tag, above + x)), tag, row + x);
  }
  for (; x < size; ++x) row[x] = filtered[x] + above[x];
}

template <int PixelBytes>
void unfilter(int filter, const std::uint8_t* filtered, const std::uint8_t* above,
              std::uint8_t* row, std::size_t size) {
  if (filter == 0) {
    std::memcpy(row, filtered, size);
  } else if (filter == 1) {
    add_prediction<PixelBytes>(filtered, above, row, sum_along<PixelBytes>(filtered, row, size),
                               size, [](int left, int /*up*/, int /*corner*/) { return left; });
  } else if (filter == 2) {
    add_above(filtered, above, row, size);
  } else if (filter == 3) {
    add_prediction<PixelBytes>(filtered, above, row, 0, size,
                               [](int left, int up, int /*corner*/) { return (left + up) / 2; });
  } else {
    add_prediction<PixelBytes>(filtered, above, row, 0, size, [](int left, int up, int corner) {
      return paeth(left, up, corner);
    });
  }
}

void unfilter_row(int filter, std::size_t pixel_bytes, const std::uint8_t* filtered,
                  const std::uint8_t* above, std::uint8_t* row, std::size_t size) {
  const auto function = pixel_bytes == 1   ? unfilter<1>
                        : pixel_bytes == 2 ? unfilter<2>
                        : pixel_bytes == 3 ? unfilter<3>
                        : pixel_bytes == 4 ? unfilter<4>
                                           : unfilter<6>;
  function(filter, filtered, above, row, size);
}

}  // namespace
}  // namespace sigmaslam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sigmaslam {

HWY_EXPORT(unfilter_row);

void unfilter_png_row(int filter, std::size_t pixel_bytes, const std::uint8_t* filtered,
                      const std::uint8_t* above, std::uint8_t* row, std::size_t size) {
  HWY_DYNAMIC_DISPATCH(unfilter_row)(filter, pixel_bytes, filtered, above, row, size);
}

}  // namespace sigmaslam
#endif
