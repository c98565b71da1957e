#include "depth/row_sampling.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "depth/row_sampling.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sigmaslam::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void interpolate_row(std::span<const float> row, std::span<float> positions) {
  const int last = static_cast<int>(row.size()) - 1;
  std::size_t i = 0;
  const auto in_steps = [&](auto floats) HWY_ATTR {
    const hn::RebindToSigned<decltype(floats)> ints;
    for (; i + hn::Lanes(floats) <= positions.size(); i += hn::Lanes(floats)) {
      const auto given = hn::LoadU(floats, &positions[i]);
      const auto at = hn::IfThenElseZero(hn::Gt(given, hn::Zero(floats)),
                                         hn::Min(given, hn::Set(floats, static_cast<float>(last))));
      const auto before = hn::ConvertInRangeTo(ints, at);
      const auto after = hn::Min(hn::Add(before, hn::Set(ints, 1)), hn::Set(ints, last));
      const auto first = hn::GatherIndex(floats, row.data(), before);
      const auto rise = hn::Sub(hn::GatherIndex(floats, row.data(), after), first);
      const auto fraction = hn::Sub(at, hn::ConvertTo(floats, before));
      hn::StoreU(hn::Add(first, hn::Mul(fraction, rise)), floats, &positions[i]);
    }
  };
  in_steps(hn::ScalableTag<float>());
  in_steps(hn::CappedTag<float, 1>());
}

}  // namespace
}  // namespace sigmaslam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sigmaslam {

HWY_EXPORT(interpolate_row);

void sample_row(std::span<const float> row, std::span<float> positions) {
  HWY_DYNAMIC_DISPATCH(interpolate_row)(row, positions);
}

}  // namespace sigmaslam
#endif
