#include "depth/semi_global.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <opencv2/core.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "depth/semi_global.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "depth/matching_cost-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sigmaslam::HWY_NAMESPACE {
namespace {

/// The jump penalty between each pixel and the one `shift` before it; one row and column larger.
cv::Mat1b jump_penalties(const cv::Mat1b& picture, cv::Point shift) {
  cv::Mat1b padded;
  cv::copyMakeBorder(picture, padded, 1, 1, 1, 1, cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  const cv::Rect here(1, 1, picture.cols + 1, picture.rows + 1);
  cv::Mat1b penalties;
  cv::absdiff(padded(here), padded(here - shift), penalties);
  cv::Mat1b table(1, 256);
  for (int contrast = 0; contrast < 256; ++contrast) {
    table(contrast) = semi_global::jump_penalty(contrast);
  }
  cv::LUT(penalties, table, penalties);
  return penalties;
}

/// The two sweeps that go up, or down, the picture: one rightwards and one leftwards.
class SweepPair {
 public:
  SweepPair(int width, int stride)
      : width_(width),
        stride_(stride),
        rightwards_(width + 2, stride, Byte{0}),
        leftwards_(width + 2, stride, Byte{0}),
        beliefs_(2, stride + 2 * kMaxLanes, Byte{255}) {}

  /// Adds what each pixel of the next row hears to `sums`. `across[x]` is the jump penalty between
  /// x - 1 and x, and `along[x]` that between the previous row and this one.
  void advance(const Byte* costs, const Byte* across, const Byte* along, Byte* sums) {
    // Each sweep waits on its last pixel, so two side by side take little longer than one.
    for (int x = 0, back = width_ - 1; x < width_; ++x, --back) {
      Byte* const ahead = rightwards_[x + 1];
      Byte* const behind = leftwards_[back + 1];
      const Bytes least = listen(costs + x * stride_, ahead - stride_, across[x], ahead, along[x],
                                 sums + x * stride_, belief(0));
      const Bytes back_least = listen(costs + back * stride_, behind + stride_, across[back + 1],
                                      behind, along[back], sums + back * stride_, belief(1));
      tell(belief(0), least, ahead);
      tell(belief(1), back_least, behind);
    }
  }

 private:
  Byte* belief(int sweep) { return beliefs_[sweep] + kMaxLanes; }

  /// Gives the least of the pixel's beliefs, in every lane.
  HWY_INLINE Bytes listen(const Byte* cost, const Byte* from_row, Byte row_jump,
                          const Byte* from_column, Byte column_jump, Byte* sum,
                          Byte* belief) const {
    const Bytes row_cap = splat(row_jump);
    const Bytes column_cap = splat(column_jump);
    Bytes least = splat(255);
    for (int d = 0, end = stride_; d < end; d += lanes()) {
      const Bytes heard = hn::AverageRound(hn::Min(load(from_row + d), row_cap),
                                           hn::Min(load(from_column + d), column_cap));
      store(hn::SaturatedAdd(load(sum + d), heard), sum + d);
      const Bytes total = hn::SaturatedAdd(load(cost + d), heard);
      store(total, belief + d);
      least = hn::Min(least, total);
    }
    return hn::MinOfLanes(ByteTag(), least);
  }

  /// The listener caps the message at its own jump penalty.
  HWY_INLINE void tell(const Byte* belief, Bytes least, Byte* message) const {
    for (int d = 0, end = stride_; d < end; d += lanes()) {
      const Bytes stepped = hn::SaturatedAdd(hn::Min(load(belief + d - 1), load(belief + d + 1)),
                                             splat(semi_global::kStepPenalty));
      store(hn::Sub(hn::Min(load(belief + d), stepped), least), message + d);
    }
  }

  int width_;
  int stride_;
  cv::Mat1b rightwards_, leftwards_;  // each pixel's last message, between two silent pixels
  cv::Mat1b beliefs_;
};

HWY_INLINE Byte least_of(const Byte* values, int stride) {
  Bytes least = load(values);
  for (int d = lanes(); d < stride; d += lanes()) least = hn::Min(least, load(values + d));
  return hn::ReduceMin(ByteTag(), least);
}

HWY_INLINE int first_of(const Byte* values, Byte wanted) {
  for (int d = 0;; d += lanes()) {
    const auto lane = hn::FindFirstTrue(ByteTag(), hn::Eq(load(values + d), splat(wanted)));
    if (lane >= 0) return d + static_cast<int>(lane);
  }
}

/// Adds the costs to the sums. Gives the least total of each right pixel, last pixel first.
std::vector<Byte> total_up(const Byte* costs, Byte* sums, int width, int stride) {
  std::vector<Byte> right_least(width + stride, 255);
  // In this order a load does not straddle the store just before it, which would stall.
  for (int phase = 0; phase < stride; ++phase) {
    for (int x = phase; x < width; x += stride) {
      Byte* const least = &right_least[width - 1 - x];
      for (int d = 0, at = x * stride; d < stride; d += lanes(), at += lanes()) {
        const Bytes total = hn::SaturatedAdd(load(sums + at), load(costs + at));
        store(total, sums + at);
        store(hn::Min(load(least + d), total), least + d);
      }
    }
  }
  return right_least;
}

void pick_winners(const Byte* costs, Byte* sums, int count, int stride, int y, Winners& winners) {
  const int width = winners.disparity.cols;
  const std::vector<Byte> right_least = total_up(costs, sums, width, stride);
  std::uint16_t* const disparity = winners.disparity[y];
  Byte* const cost = winners.cost[y];
  Byte* const margin = winners.margin[y];
  Byte* const curvature = winners.curvature[y];
  Byte* const conflict = winners.conflict[y];
  std::vector<Byte> least(width);
  for (int x = 0; x < width; ++x) least[x] = least_of(sums + x * stride, stride);
  for (int x = 0; x < width; ++x) disparity[x] = first_of(sums + x * stride, least[x]);
  for (int x = 0; x < width; ++x) {
    const int d = disparity[x];
    const Byte* const total = sums + x * stride + d;
    int agreeing = *total;  // the right pixel may prefer a disparity one off
    if (d > 0 && x > 0) agreeing = std::min<int>(agreeing, total[-stride - 1]);
    if (d + 1 < count && x + 1 < width) agreeing = std::min<int>(agreeing, total[stride + 1]);
    conflict[x] = agreeing - right_least[width - 1 - x + d];
    cost[x] = costs[x * stride + d];
  }
  for (int x = 0; x < width; ++x) {
    Byte* const total = sums + x * stride;
    const int below = std::max(disparity[x] - 1, 0);
    const int above = std::min(disparity[x] + 1, count - 1);
    curvature[x] = (total[below] + total[above]) / 2 - least[x];
    total[below] = total[disparity[x]] = total[above] = 255;
  }
  for (int x = 0; x < width; ++x) margin[x] = least_of(sums + x * stride, stride) - least[x];
}

}  // namespace

void sweep_and_pick(const cv::Mat1b& left, const cv::Mat1b& right, int count,
                    std::vector<Byte>& scratch, Winners& winners) {
  using semi_global::kBandRows;
  const int stride = (count + lanes() - 1) / lanes() * lanes();
  const MatchingCost matching(left, right, count, stride);
  const cv::Mat1b across = jump_penalties(left, {1, 0});
  const cv::Mat1b along = jump_penalties(left, {0, 1});

  // A band of sums, a row for the sums of the run-in, and a row of costs.
  const std::size_t row_bytes = static_cast<std::size_t>(left.cols) * stride;
  scratch.resize((kBandRows + 2) * row_bytes + kMaxLanes);
  Byte* const band = cv::alignPtr(scratch.data(), kMaxLanes);
  Byte* const costs = band + (kBandRows + 1) * row_bytes;

  SweepPair downwards(left.cols, stride);
  for (int top = 0; top < left.rows; top += kBandRows) {
    const int bottom = std::min(top + kBandRows, left.rows);
    SweepPair upwards(left.cols, stride);
    for (int y = std::min(bottom + semi_global::kRunInRows, left.rows) - 1; y >= top; --y) {
      Byte* const sums = band + std::min(y - top, kBandRows) * row_bytes;
      std::memset(sums, 0, row_bytes);
      matching.row(y, costs);
      upwards.advance(costs, across[y], along[y + 1], sums);
    }
    for (int y = top; y < bottom; ++y) {
      Byte* const sums = band + (y - top) * row_bytes;
      matching.row(y, costs);
      downwards.advance(costs, across[y], along[y], sums);
      pick_winners(costs, sums, count, stride, y, winners);
    }
  }
}

}  // namespace sigmaslam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sigmaslam {

HWY_EXPORT(sweep_and_pick);

Winners find_winners(const cv::Mat1b& left, const cv::Mat1b& right, int count,
                     std::vector<std::uint8_t>& scratch) {
  const cv::Size size = left.size();
  Winners winners{cv::Mat1w(size), cv::Mat1b(size), cv::Mat1b(size), cv::Mat1b(size),
                  cv::Mat1b(size)};
  HWY_DYNAMIC_DISPATCH(sweep_and_pick)(left, right, count, scratch, winners);
  return winners;
}

}  // namespace sigmaslam
#endif
