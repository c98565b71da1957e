#include "vision/smoothing.h"

#include <algorithm>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vision/smoothing.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sigmaslam::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Calls `step(tag, x)` for whole vectors of words, and then for each pixel that is left.
template <class Step>
HWY_INLINE void along_row(int width, Step step) {
  const hn::ScalableTag<std::uint16_t> words;
  const int lanes = static_cast<int>(hn::Lanes(words));
  int x = 0;
  for (; x + lanes <= width; x += lanes) step(words, x);
  for (; x < width; ++x) step(hn::CappedTag<std::uint16_t, 1>(), x);
}

void smooth_rows(const cv::Mat1b& picture, cv::Mat1b& result) {
  const int width = picture.cols;
  std::vector<std::uint16_t> padded(width + 2);
  std::uint16_t* const sums = padded.data() + 1;
  const auto binomial = [](auto before, auto middle, auto after) HWY_ATTR {
    return hn::Add(hn::Add(before, after), hn::Add(middle, middle));
  };
  for (int y = 0; y < picture.rows; ++y) {
    const std::uint8_t* const above = picture[std::max(y - 1, 0)];
    const std::uint8_t* const here = picture[y];
    const std::uint8_t* const below = picture[std::min(y + 1, picture.rows - 1)];
    along_row(width, [=](auto tag, int x) HWY_ATTR {
      const hn::Rebind<std::uint8_t, decltype(tag)> bytes;
      const auto sum = binomial(hn::PromoteTo(tag, hn::LoadU(bytes, above + x)),
                                hn::PromoteTo(tag, hn::LoadU(bytes, here + x)),
                                hn::PromoteTo(tag, hn::LoadU(bytes, below + x)));
      hn::StoreU(sum, tag, sums + x);
    });
    sums[-1] = sums[0];
    sums[width] = sums[width - 1];
    along_row(width, [=, out = result[y]](auto tag, int x) HWY_ATTR {
      const hn::Rebind<std::uint8_t, decltype(tag)> bytes;
      const auto sum = binomial(hn::LoadU(tag, sums + x - 1), hn::LoadU(tag, sums + x),
                                hn::LoadU(tag, sums + x + 1));
      hn::StoreU(hn::DemoteTo(bytes, hn::ShiftRight<4>(hn::Add(sum, hn::Set(tag, 8)))), bytes,
                 out + x);
    });
  }
}

}  // namespace
}  // namespace sigmaslam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sigmaslam {

HWY_EXPORT(smooth_rows);

void smooth_lightly(const cv::Mat1b& picture, cv::Mat1b& result) {
  HWY_DYNAMIC_DISPATCH(smooth_rows)(picture, result);
}

}  // namespace sigmaslam
#endif
