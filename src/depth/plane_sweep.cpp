#include "depth/plane_sweep.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "depth/plane_sweep.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sigmaslam::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using plane_sweep::kPlanes;
using FloatTag = hn::CappedTag<float, 16>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Ints = hn::Vec<IntTag>;

// A tally is the sum of the differences, plus this for each view that sees the point.
constexpr int kViewBit = 18;
constexpr int kOneView = 1 << kViewBit;

/// `x` and `y` have 8 bits of fraction. Both rows go through one product, in the halves of a word.
HWY_INLINE Ints interpolate(Ints quad, Ints x, Ints y) {
  const IntTag tag;
  const hn::Repartition<std::uint16_t, IntTag> halves;
  const Ints low_byte = hn::Set(tag, 0xFF);
  const Ints across = hn::And(x, low_byte);
  const auto fraction = hn::BitCast(halves, hn::Or(across, hn::ShiftLeft<16>(across)));
  const auto left = hn::And(hn::BitCast(halves, quad), hn::Set(halves, 0xFF));
  const auto right = hn::ShiftRight<8>(hn::BitCast(halves, quad));
  const auto rows = hn::Add(hn::ShiftLeft<8>(left), hn::Mul(hn::Sub(right, left), fraction));
  const Ints top = hn::And(hn::BitCast(tag, rows), hn::Set(tag, 0xFFFF));
  const Ints bottom = hn::And(hn::ShiftRight<16>(hn::BitCast(tag, rows)), hn::Set(tag, 0xFFFF));
  const Ints sum =
      hn::Add(hn::ShiftLeft<8>(top), hn::Mul(hn::Sub(bottom, top), hn::And(y, low_byte)));
  return hn::ShiftRight<16>(hn::Add(sum, hn::Set(tag, 1 << 15)));
}

void tally_row(const std::uint8_t* detail, int y, const SweepSource& source,
               const float* inverse_depths, std::int32_t* HWY_RESTRICT tallies) {
  const FloatTag floats;
  const IntTag ints;
  const int lanes = static_cast<int>(hn::Lanes(floats));
  const int width = source.quads.cols;
  const std::int32_t* const quads = source.quads[0];
  const auto last_x = hn::Set(floats, static_cast<float>(256 * (width - 1)));
  const auto last_y = hn::Set(floats, static_cast<float>(256 * (source.quads.rows - 1)));
  const cv::Vec3f epipole = source.epipole;
  for (int x = 0; x < width; ++x) {
    const cv::Vec3f far =
        source.homography * cv::Vec3f(static_cast<float>(x), static_cast<float>(y), 1);
    const Ints own = hn::Set(ints, detail[x]);
    for (int plane = 0; plane < kPlanes; plane += lanes) {
      const auto inverse_depth = hn::LoadU(floats, inverse_depths + plane);
      const auto along = [&](int axis) HWY_ATTR {
        return hn::Add(hn::Set(floats, far[axis]),
                       hn::Mul(inverse_depth, hn::Set(floats, epipole[axis])));
      };
      // A point outside the picture, or behind the camera, lands on the border, which is unseen.
      const auto scale = hn::Div(hn::Set(floats, 256), hn::Max(along(2), hn::Set(floats, 1e-9F)));
      const auto fixed = [&](int axis, auto last) HWY_ATTR {
        return hn::ConvertInRangeTo(ints,
                                    hn::Clamp(hn::Mul(along(axis), scale), hn::Zero(floats), last));
      };
      const Ints u = fixed(0, last_x);
      const Ints v = fixed(1, last_y);
      const Ints quad = hn::GatherIndex(
          ints, quads,
          hn::Add(hn::Mul(hn::ShiftRight<8>(v), hn::Set(ints, width)), hn::ShiftRight<8>(u)));
      const Ints difference = hn::Min(hn::Abs(hn::Sub(interpolate(quad, u, v), own)),
                                      hn::Set(ints, plane_sweep::kMostDifference));
      std::int32_t* const at = tallies + x * kPlanes + plane;
      const Ints tally = hn::LoadU(ints, at);
      hn::StoreU(hn::MaskedAddOr(tally, hn::Ne(quad, hn::Zero(ints)), tally,
                                 hn::Add(difference, hn::Set(ints, kOneView))),
                 ints, at);
    }
  }
}

/// Turns one pixel's tallies into costs.
HWY_INLINE void average(const std::int32_t* tallies, std::uint8_t* costs) {
  const FloatTag floats;
  const IntTag ints;
  const hn::Rebind<std::uint8_t, IntTag> bytes;
  const int lanes = static_cast<int>(hn::Lanes(floats));
  Ints all = hn::Zero(ints);
  for (int i = 0; i < kPlanes; i += lanes) all = hn::Add(all, hn::LoadU(ints, tallies + i));
  const int total = hn::ReduceSum(ints, all);
  const int all_views = std::max(total / kOneView, 1);
  const float usual = static_cast<float>(total % kOneView) / static_cast<float>(all_views);
  const auto unseen = hn::Set(floats, plane_sweep::kUnseenShare * usual / 2);
  for (int i = 0; i < kPlanes; i += lanes) {
    const Ints tally = hn::LoadU(ints, tallies + i);
    const auto sum = hn::ConvertTo(floats, hn::And(tally, hn::Set(ints, kOneView - 1)));
    const auto views = hn::ConvertTo(floats, hn::ShiftRight<kViewBit>(tally));
    const auto cost =
        hn::Div(hn::Mul(hn::Add(sum, unseen), hn::Set(floats, plane_sweep::kCostScale)),
                hn::Add(views, hn::Set(floats, 0.5F)));
    hn::StoreU(hn::DemoteTo(bytes, hn::ConvertInRangeTo(ints, cost)), bytes, costs + i);
  }
}

}  // namespace

void sweep_rows(const cv::Mat1b& detail, std::span<const SweepSource> sources,
                const float* inverse_depths, cv::Mat1b& costs) {
  std::vector<std::int32_t> tallies(costs.cols);
  for (int y = 0; y < detail.rows; ++y) {
    std::ranges::fill(tallies, 0);
    for (const SweepSource& source : sources) {
      tally_row(detail[y], y, source, inverse_depths, tallies.data());
    }
    for (int i = 0; i < costs.cols; i += kPlanes) average(&tallies[i], costs[y] + i);
  }
}

}  // namespace sigmaslam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sigmaslam {

HWY_EXPORT(sweep_rows);

SweepPicture SweepPicture::of(const cv::Mat1b& grey, const cv::Mat1b& seen) {
  constexpr double kContrast = 28;  // of the result
  constexpr double kNoise = 1;      // grey levels; a fainter contrast is not raised to kContrast
  cv::Mat1f detail;
  cv::boxFilter(grey, detail, CV_32F, {9, 9});
  cv::subtract(grey, detail, detail, cv::noArray(), CV_32F);
  cv::Mat1f contrast;
  cv::blur(cv::abs(detail), contrast, {7, 7});
  SweepPicture picture{.grey = grey, .quads = cv::Mat1i(grey.size(), 0)};
  cv::Mat1f(detail / (contrast + kNoise)).convertTo(picture.detail, CV_8U, kContrast, 128);

  cv::Mat1b usable;
  cv::erode(seen, usable, cv::Mat());
  for (int y = 1; y < grey.rows - 1; ++y) {
    const std::uint8_t* const top = picture.detail[y];
    const std::uint8_t* const bottom = picture.detail[y + 1];
    for (int x = 1; x < grey.cols - 1; ++x) {
      if (usable(y, x) == 0) continue;
      picture.quads(y, x) = top[x] | top[x + 1] << 8 | bottom[x] << 16 | bottom[x + 1] << 24;
    }
  }
  return picture;
}

void sweep_planes(const cv::Mat1b& detail, std::span<const SweepSource> sources,
                  const std::array<float, plane_sweep::kPlanes>& inverse_depths, cv::Mat1b& costs) {
  costs.create(detail.rows, detail.cols * plane_sweep::kPlanes);
  HWY_DYNAMIC_DISPATCH(sweep_rows)(detail, sources, inverse_depths.data(), costs);
}

}  // namespace sigmaslam
#endif
