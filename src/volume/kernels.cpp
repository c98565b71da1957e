#include "volume/kernels.h"

#include <bit>
#include <opencv2/imgproc.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "volume/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sigmaslam::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// The smaller of the two one-sided differences, or zero at a ridge: an edge is not a slope.
template <class V>
HWY_INLINE V gentler_step(V before, V here, V after) {
  const V in = here - before;
  const V out = after - here;
  const V zero = hn::Zero(hn::DFromV<V>());
  return hn::IfThenElseZero(in * out > zero, hn::Min(hn::Abs(in), hn::Abs(out)));
}

/// The rays of the pixels from `x` in row `y`. `depth` points into a padded copy of the image.
template <class D>
HWY_INLINE auto rays_at(D d, const float* depth, std::ptrdiff_t row_step, const float* sigmas,
                        const Pinhole& camera, const VolumeOptions& options) {
  const hn::RebindToSigned<D> di;
  const auto set = [&](double value) HWY_ATTR { return hn::Set(d, static_cast<float>(value)); };
  const auto z = hn::LoadU(d, depth);
  const auto sigma = hn::LoadU(d, sigmas);
  const auto valid = hn::And(hn::And(z > set(0), sigma >= set(0)), hn::IsFinite(z + sigma));
  const auto trusted = hn::And(z <= set(options.max_range), sigma <= set(options.max_sigma));

  const auto per_depth = set(1.0 / kSlopeStride) / z;
  const auto slope = [&](std::ptrdiff_t step, double focal) HWY_ATTR {
    const auto change = gentler_step(hn::LoadU(d, depth - step), z, hn::LoadU(d, depth + step));
    return change * per_depth * set(focal);
  };
  const auto across = slope(kSlopeStride, camera.fx);
  const auto down = slope(kSlopeStride * row_step, camera.fy);
  const auto slant = hn::Min(hn::Sqrt(set(1) + across * across + down * down), set(kMaxSlant));

  const auto wanted = hn::Max(sigma, z * set(1 / camera.fx));
  auto cell = set(options.voxel_size);
  auto level = hn::Zero(di);
  for (int k = 1; k <= kCoarsestSurfaceLevel; ++k) {
    const auto size = set(options.voxel_size * (1 << k));
    cell = hn::IfThenElse(wanted >= size, size, cell);
    level = hn::IfThenElse(hn::RebindMask(di, wanted >= size), hn::Set(di, k), level);
  }
  const auto spread = hn::Max(sigma, cell * slant);
  const auto spread_mm = hn::NearestInt(hn::Min(spread * set(kMillimetres), set(kRaySigmaMask)));
  const auto surface = hn::Or(hn::ShiftLeft<kRaySigmaShift>(spread_mm), level);

  // Three sigmas nearer in inverse depth, where a stereo error is symmetric.
  const auto empty_to = hn::Min(z * z / (z + set(kRampSigmas) * sigma), set(options.max_range));
  const auto depth_mm = hn::NearestInt(hn::IfThenElse(trusted, z, empty_to) * set(kMillimetres));
  const auto ray = hn::Or(hn::ShiftLeft<kRayDepthShift>(depth_mm),
                          hn::IfThenElseZero(hn::RebindMask(di, trusted), surface));
  return hn::IfThenElseZero(hn::RebindMask(di, valid), ray);
}

void fill_rays(const DepthImage& image, const cv::Mat1f& padded, const VolumeOptions& options,
               cv::Mat1i& rays) {
  for (int y = 0; y < rays.rows; ++y) {
    int x = 0;
    const auto fill = [&](auto d) HWY_ATTR {
      for (const int lanes = hn::Lanes(d); x + lanes <= rays.cols; x += lanes) {
        hn::StoreU(rays_at(d, &padded(y + kSlopeStride, x + kSlopeStride), padded.cols,
                           &image.sigma(y, x), image.camera, options),
                   hn::RebindToSigned<decltype(d)>(), &rays(y, x));
      }
    };
    fill(hn::ScalableTag<float>());
    fill(hn::CappedTag<float, 1>());
  }
}

/// Moves packed colours and hit counts towards a measured colour.
template <class D, class V>
HWY_INLINE V blend_colours(D d, V stored, V measured) {
  const hn::RebindToSigned<D> di;
  const auto byte = [&](V packed, int i) HWY_ATTR {
    return hn::And(hn::ShiftRightSame(packed, 8 * i), hn::Set(di, 0xFF));
  };
  const V hits = byte(stored, 3);
  const V one = hn::Set(di, 1);
  const auto gain =
      hn::Set(d, 1) / hn::ConvertTo(d, hn::Min(hits, hn::Set(di, kColourMemory)) + one);
  V blended = hn::ShiftLeft<24>(hn::Min(hits + one, hn::Set(di, 0xFF)));
  for (int i = 0; i < 3; ++i) {
    const V old = byte(stored, i);
    const V change = hn::NearestInt(gain * hn::ConvertTo(d, byte(measured, i) - old));
    blended = hn::Or(blended, hn::ShiftLeftSame(old + change, 8 * i));
  }
  return blended;
}

/// RayImage::weight(), in a cell's steps.
template <class D, class F>
HWY_INLINE F weight_steps(D d, F inverse_depth, F sigma, float voxel_mm) {
  const F one = hn::Set(d, 1);
  const F ratio = hn::Min(inverse_depth * hn::Set(d, kFullWeightDepth), one);
  const F trust = hn::IfThenElse(sigma > hn::Zero(d),
                                 hn::Min(hn::Set(d, kFullWeightVoxels * voxel_mm) / sigma, one),
                                 hn::Set(d, kClearingWeight));
  return hn::Max(ratio * ratio * trust * hn::Set(d, Cell::kWeightSteps), one);
}

/// Equations 3 and 4 on packed log-odds and weights. `behind` is d_r, in the unit of `sigma`.
template <class D, class V, class F>
HWY_INLINE V blend_log_odds(D d, V stored, F behind, F sigma, F gain, float max_weight) {
  const hn::RebindToSigned<D> di;
  constexpr float kSlope = -kFreeLogOdds * Cell::kLogOddsSteps / kRampSigmas;
  const F sigmas = hn::IfThenElse(sigma > hn::Zero(d), behind / sigma, hn::Set(d, -kRampSigmas));
  const F measured = hn::Set(d, kSlope) * hn::Clamp(sigmas, hn::Set(d, -kRampSigmas),
                                                    hn::Set(d, kThicknessSigmas / 2.0F));
  const F old = hn::ConvertTo(d, hn::ShiftRight<16>(hn::ShiftLeft<16>(stored)));
  const F weight =
      hn::ConvertTo(d, hn::And(hn::ShiftRight<16>(stored), hn::Set(di, 0xFFFF))) + gain;
  const V mean = hn::NearestInt(old + (measured - old) * gain / weight);
  const V capped = hn::NearestInt(hn::Min(weight, hn::Set(d, max_weight * Cell::kWeightSteps)));
  return hn::Or(hn::And(mean, hn::Set(di, 0xFFFF)), hn::ShiftLeft<16>(capped));
}

template <class D>
HWY_INLINE bool update_lanes(D d, std::span<Cell> cells, const CellLattice& lattice,
                             const RayImage& image, float max_weight) {
  const hn::RebindToSigned<D> di;
  const auto set = [&](double value) HWY_ATTR { return hn::Set(d, static_cast<float>(value)); };
  const int bits = std::countr_zero(cells.size()) / 3;
  const auto mask = hn::Set(di, (1 << bits) - 1);
  const Pinhole camera = image.camera;
  const float voxel_mm = image.voxel_mm;
  auto* words = reinterpret_cast<std::int32_t*>(cells.data());
  auto highest = hn::Set(di, INT_MIN);

  for (std::size_t i = 0; i < cells.size(); i += hn::Lanes(d)) {
    const auto flat = hn::Iota(di, i);
    const auto ix = hn::ConvertTo(d, hn::And(flat, mask));
    const auto iy = hn::ConvertTo(d, hn::And(hn::ShiftRightSame(flat, bits), mask));
    const auto iz = hn::ConvertTo(d, hn::ShiftRightSame(flat, 2 * bits));
    const auto along = [&](int axis) HWY_ATTR {
      return set(lattice.first[axis]) + ix * set(lattice.steps(axis, 0)) +
             iy * set(lattice.steps(axis, 1)) + iz * set(lattice.steps(axis, 2));
    };
    const auto z = along(2);
    const auto inverse = set(1) / z;
    const auto u = along(0) * inverse * set(camera.fx) + set(camera.cx + 0.5);
    const auto v = along(1) * inverse * set(camera.fy) + set(camera.cy + 0.5);
    const auto in_view =
        hn::RebindMask(di, hn::And(hn::And(z > set(0), hn::Min(u, v) >= set(0)),
                                   hn::And(u < set(camera.width), v < set(camera.height))));
    const auto pixel = hn::IfThenElseZero(
        in_view, hn::ConvertTo(di, v) * hn::Set(di, camera.width) + hn::ConvertTo(di, u));
    const auto ray = hn::GatherIndex(di, image.rays[0], pixel);
    const auto depth = hn::And(hn::ShiftRight<kRayDepthShift>(ray), hn::Set(di, 0xFFFF));
    const auto sigma =
        hn::ConvertTo(d, hn::And(hn::ShiftRight<kRaySigmaShift>(ray), hn::Set(di, kRaySigmaMask)));
    const auto behind = z * set(kMillimetres) - hn::ConvertTo(d, depth);
    const auto within = [&](auto distance, auto limit) HWY_ATTR {
      return hn::And(in_view, hn::RebindMask(di, distance < limit));
    };
    const auto gain = weight_steps(d, inverse, sigma, voxel_mm);
    const auto band = hn::Min(sigma * set(kHitSigmas), set(kHitVoxels * voxel_mm));

    hn::Vec<decltype(di)> state;
    hn::Vec<decltype(di)> colour;
    hn::LoadInterleaved2(di, words + 2 * i, state, colour);
    state = hn::IfThenElse(within(behind, sigma * set(kThicknessSigmas)),
                           blend_log_odds(d, state, behind, sigma, gain, max_weight), state);
    if (const auto hit = within(hn::Abs(behind), band); !hn::AllFalse(di, hit)) {
      const auto measured = hn::GatherIndex(di, image.colours.ptr<std::int32_t>(), pixel);
      colour = hn::IfThenElse(hit, blend_colours(d, colour, measured), colour);
    }
    hn::StoreInterleaved2(state, colour, di, words + 2 * i);
    highest = hn::Max(highest, hn::ShiftLeft<16>(state));
  }
  return Cell{static_cast<std::int16_t>(hn::ReduceMax(di, highest) >> 16)}.clear();
}

bool update_block(std::span<Cell> cells, const CellLattice& lattice, const RayImage& image,
                  float max_weight) {
  if (cells.size() == 8) {
    return update_lanes(hn::CappedTag<float, 8>(), cells, lattice, image, max_weight);
  }
  return update_lanes(hn::CappedTag<float, 64>(), cells, lattice, image, max_weight);
}

}  // namespace
}  // namespace sigmaslam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sigmaslam {

// The kernels read a cell as two little-endian words.
static_assert(sizeof(Cell) == 8 && std::endian::native == std::endian::little);

HWY_EXPORT(fill_rays);
HWY_EXPORT(update_block);

RayImage make_rays(const DepthImage& image, const VolumeOptions& options) {
  RayImage result{image.camera,
                  cv::Mat1i(image.depth.size()),
                  {},
                  static_cast<float>(options.voxel_size * kMillimetres)};
  cv::Mat1f padded;
  cv::copyMakeBorder(image.depth, padded, kSlopeStride, kSlopeStride, kSlopeStride, kSlopeStride,
                     cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  HWY_DYNAMIC_DISPATCH(fill_rays)(image, padded, options, result.rays);
  cv::cvtColor(image.colour, result.colours, cv::COLOR_RGB2RGBA);
  return result;
}

bool update_cells(std::span<Cell> cells, const CellLattice& lattice, const RayImage& image,
                  float max_weight) {
  return HWY_DYNAMIC_DISPATCH(update_block)(cells, lattice, image, max_weight);
}

}  // namespace sigmaslam
#endif
