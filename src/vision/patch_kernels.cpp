#include "vision/patch_kernels.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vision/patch_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sigmaslam::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Floats>;
static_assert(kPatchSamples % 16 == 0);

HWY_INLINE Vector sample(const Pixels& image, Vector x, Vector y) {
  const Floats d;
  const hn::RebindToSigned<Floats> di;
  constexpr float kInside = 1.01F;  // keeps the right and lower neighbours in the image
  x = hn::Max(hn::Min(x, hn::Set(d, static_cast<float>(image.width) - kInside)), hn::Zero(d));
  y = hn::Max(hn::Min(y, hn::Set(d, static_cast<float>(image.height) - kInside)), hn::Zero(d));
  const auto column = hn::ConvertTo(di, x);
  const auto row = hn::ConvertTo(di, y);
  const Vector across = hn::Sub(x, hn::ConvertTo(d, column));
  const Vector down = hn::Sub(y, hn::ConvertTo(d, row));
  const auto offset = hn::MulAdd(row, hn::Set(di, image.stride), column);

  // One word holds a pixel and its right neighbour.
  const auto byte = hn::Set(di, 0xFF);
  const auto upper =
      hn::GatherOffset(di, reinterpret_cast<const std::int32_t*>(image.data), offset);
  const auto lower = hn::GatherOffset(
      di, reinterpret_cast<const std::int32_t*>(image.data + image.stride), offset);
  const Vector upper_left = hn::ConvertTo(d, hn::And(upper, byte));
  const Vector upper_right = hn::ConvertTo(d, hn::And(hn::ShiftRight<8>(upper), byte));
  const Vector lower_left = hn::ConvertTo(d, hn::And(lower, byte));
  const Vector lower_right = hn::ConvertTo(d, hn::And(hn::ShiftRight<8>(lower), byte));
  const Vector top = hn::MulAdd(across, hn::Sub(upper_right, upper_left), upper_left);
  const Vector bottom = hn::MulAdd(across, hn::Sub(lower_right, lower_left), lower_left);
  return hn::MulAdd(down, hn::Sub(bottom, top), hn::Sub(top, hn::Set(d, kMidGrey)));
}

HWY_INLINE float dot(const PatchSamples& a, const PatchSamples& b) {
  const Floats d;
  Vector sum = hn::Zero(d);
  for (std::size_t i = 0; i < kPatchSamples; i += hn::Lanes(d)) {
    sum = hn::MulAdd(hn::LoadU(d, &a[i]), hn::LoadU(d, &b[i]), sum);
  }
  return hn::ReduceSum(d, sum);
}

void build_model(const Pixels& source, const Vec2& centre, const Mat2& source_from_patch,
                 const Vec2& shear_direction, PatchModel& model) {
  const Floats d;
  const PatchPattern& pattern = patch_pattern();
  const auto all = [&](double value) HWY_ATTR { return hn::Set(d, static_cast<float>(value)); };

  std::array<float, kPatchSamples + 2 * kPatchSide> padded{};  // a spare row above and below
  float* values = padded.data() + kPatchSide;
  for (std::size_t i = 0; i < kPatchSamples; i += hn::Lanes(d)) {
    const Vector x = hn::LoadU(d, &pattern.x[i]);
    const Vector y = hn::LoadU(d, &pattern.y[i]);
    const auto coordinate = [&](int axis) HWY_ATTR {
      return hn::MulAdd(x, all(source_from_patch(axis, 0)),
                        hn::MulAdd(y, all(source_from_patch(axis, 1)), all(centre[axis])));
    };
    hn::StoreU(sample(source, coordinate(0), coordinate(1)), d, values + i);
  }

  for (std::size_t i = 0; i < kPatchSamples; i += hn::Lanes(d)) {
    const Vector weight = hn::LoadU(d, &pattern.root_weight[i]);
    const auto slope = [&](int step) HWY_ATTR {
      const Vector change =
          hn::Sub(hn::LoadU(d, values + i + step), hn::LoadU(d, values + i - step));
      return hn::Mul(hn::Mul(weight, all(0.5)), change);
    };
    const Vector gx = slope(1);
    const Vector gy = slope(kPatchSide);
    const Vector along =
        hn::MulAdd(gx, all(shear_direction.x()), hn::Mul(gy, all(shear_direction.y())));
    auto& columns = model.columns;
    hn::StoreU(gx, d, &columns[PatchModel::kShiftX][i]);
    hn::StoreU(gy, d, &columns[PatchModel::kShiftY][i]);
    hn::StoreU(hn::Mul(along, hn::LoadU(d, &pattern.x[i])), d, &columns[PatchModel::kShearX][i]);
    hn::StoreU(hn::Mul(along, hn::LoadU(d, &pattern.y[i])), d, &columns[PatchModel::kShearY][i]);
    hn::StoreU(hn::Mul(weight, hn::LoadU(d, values + i)), d, &columns[PatchModel::kGain][i]);
    hn::StoreU(weight, d, &columns[PatchModel::kOffset][i]);
  }

  for (int a = 0; a < PatchModel::kColumns; ++a) {
    for (int b = 0; b <= a; ++b) {
      model.gram(a, b) = model.gram(b, a) = dot(model.columns[a], model.columns[b]);
    }
  }
}

/// The rows that have weight, for a patch that lies inside the image. All its samples share their
/// fractions, so plain loads serve. Each row's last vector spills into the next row.
HWY_INLINE void sample_rows(const Pixels& image, const Vec2& first, float* values) {
  const Floats d;
  const hn::RebindToSigned<Floats> di;
  const hn::Rebind<std::uint8_t, Floats> bytes;
  const Eigen::Vector2i corner = first.cast<int>();
  const Vector across = hn::Set(d, static_cast<float>(first.x() - corner.x()));
  const Vector down = hn::Set(d, static_cast<float>(first.y() - corner.y()));
  const auto load = [&](const std::uint8_t* from) HWY_ATTR {
    return hn::ConvertTo(d, hn::PromoteTo(di, hn::LoadU(bytes, from)));
  };
  const auto line = [&](int y, int x) HWY_ATTR {
    const std::uint8_t* const at = image.data + (corner.y() + y) * image.stride + corner.x() + x;
    return hn::MulAdd(across, hn::Sub(load(at + 1), load(at)), load(at));
  };
  const int lanes = static_cast<int>(hn::Lanes(d));
  for (int x = (kPatchSide - 1) / lanes * lanes; x >= 0; x -= lanes) {
    Vector top = line(1, x);
    for (int y = 1; y < kPatchSide - 1; ++y) {
      const Vector bottom = line(y + 1, x);
      hn::StoreU(hn::MulAdd(down, hn::Sub(bottom, top), hn::Sub(top, hn::Set(d, kMidGrey))), d,
                 values + y * kPatchSide + x);
      top = bottom;
    }
  }
}

void correlate(const PatchModel& model, const Pixels& target, const Vec2& centre,
               PatchProducts& products) {
  const Floats d;
  const PatchPattern& pattern = patch_pattern();
  const Vec2 first = centre + Vec2(pattern.x[0], pattern.y[0]);
  const bool is_inside = first.x() >= 0 && first.x() < target.width - kPatchSide &&
                         first.y() >= 0 && first.y() < target.height - kPatchSide;
  PatchSamples values{};
  if (is_inside) sample_rows(target, first, values.data());
  const Vector x = hn::Set(d, static_cast<float>(centre.x()));
  const Vector y = hn::Set(d, static_cast<float>(centre.y()));
  for (std::size_t i = 0; i < kPatchSamples; i += hn::Lanes(d)) {
    const Vector value = is_inside ? hn::LoadU(d, &values[i])
                                   : sample(target, hn::Add(x, hn::LoadU(d, &pattern.x[i])),
                                            hn::Add(y, hn::LoadU(d, &pattern.y[i])));
    hn::StoreU(hn::Mul(value, hn::LoadU(d, &pattern.root_weight[i])), d, &values[i]);
  }
  for (int column = 0; column < PatchModel::kColumns; ++column) {
    products.with_columns[column] = dot(model.columns[column], values);
  }
  products.with_itself = dot(values, values);
}

}  // namespace
}  // namespace sigmaslam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sigmaslam {

HWY_EXPORT(build_model);
HWY_EXPORT(correlate);

const PatchPattern& patch_pattern() {
  static const PatchPattern pattern = [] {
    constexpr float kHalf = (kPatchSide - 1) / 2.0F;
    constexpr float kSigma = 0.75F * kHalf;
    PatchPattern made;
    for (int i = 0; i < kPatchSamples; ++i) {
      const int row = i / kPatchSide;
      const float x = made.x[i] = static_cast<float>(i % kPatchSide) - kHalf;
      const float y = made.y[i] = static_cast<float>(row) - kHalf;
      const bool inner = std::abs(x) < kHalf && std::abs(y) < kHalf;
      made.root_weight[i] = inner ? std::exp(-(x * x + y * y) / (4 * kSigma * kSigma)) : 0;
    }
    return made;
  }();
  return pattern;
}

void build_patch_model(const Pixels& source, const Vec2& centre, const Mat2& source_from_patch,
                       const Vec2& shear_direction, PatchModel& model) {
  HWY_DYNAMIC_DISPATCH(build_model)(source, centre, source_from_patch, shear_direction, model);
}

PatchProducts correlate_patch(const PatchModel& model, const Pixels& target, const Vec2& centre) {
  PatchProducts products;
  HWY_DYNAMIC_DISPATCH(correlate)(model, target, centre, products);
  return products;
}

}  // namespace sigmaslam
#endif
