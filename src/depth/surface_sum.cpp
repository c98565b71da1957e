#include "depth/surface_sum.h"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "depth/surface_sum.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sigmaslam::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Sums neighbours that lie `step` floats apart. It reads up to a vector past `width`.
void sum_line(const float* disparity, const float* values, int step, int width, float* sums) {
  const hn::CappedTag<float, 16> tag;
  const int lanes = static_cast<int>(hn::Lanes(tag));
  const auto tolerance = hn::Set(tag, SurfaceSum::kTolerance);
  for (int x = 0; x < width; x += lanes) {
    const auto own = hn::LoadU(tag, disparity + x);
    auto sum = hn::Zero(tag);
    HWY_UNROLL(9)
    for (int i = -SurfaceSum::kRadius; i <= SurfaceSum::kRadius; ++i) {
      const int at = x + i * step;
      const auto same = hn::Lt(hn::AbsDiff(hn::LoadU(tag, disparity + at), own), tolerance);
      sum = hn::MaskedAddOr(sum, same, sum, hn::LoadU(tag, values + at));
    }
    if (x + lanes <= width) {
      hn::StoreU(sum, tag, sums + x);  // a masked store takes 20 times as long on some processors
    } else {
      hn::StoreN(sum, tag, sums + x, width - x);
    }
  }
}

}  // namespace sigmaslam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sigmaslam {

HWY_EXPORT(sum_line);

void SurfaceSum::set_disparity(const cv::Mat1f& disparity) {
  if (inside_.size() != disparity.size()) {
    constexpr int kVector = 16;
    const cv::Size padded = disparity.size() + cv::Size(2 * kRadius + kVector, 2 * kRadius);
    inside_ = {kRadius, kRadius, disparity.cols, disparity.rows};
    disparity_ = cv::Mat1f(padded, std::numeric_limits<float>::infinity());
    values_ = cv::Mat1f(padded, 0.0F);
    row_sums_ = cv::Mat1f(padded, 0.0F);
  }
  disparity.copyTo(disparity_(inside_));
}

void SurfaceSum::sum(cv::Mat1f& sums) {
  sums.create(inside_.size());
  const auto line = HWY_DYNAMIC_POINTER(sum_line);
  for (int y = kRadius; y < inside_.br().y; ++y) {
    line(&disparity_(y, kRadius), &values_(y, kRadius), 1, sums.cols, &row_sums_(y, kRadius));
  }
  for (int y = kRadius; y < inside_.br().y; ++y) {
    line(&disparity_(y, kRadius), &row_sums_(y, kRadius), disparity_.cols, sums.cols,
         sums[y - kRadius]);
  }
}

}  // namespace sigmaslam
#endif
