#include "depth/semi_global.h"

#include <algorithm>
#include <cstring>
#include <opencv2/core.hpp>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "depth/semi_global.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "depth/matching_cost-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sigmaslam::HWY_NAMESPACE {
namespace {

int stride_of(int count) { return (count + lanes() - 1) / lanes() * lanes(); }

/// In every lane. Halving down to 128 bits, where x86 has one instruction for the rest, has half
/// the latency of a reduction at full width.
template <class Tag>
HWY_INLINE Bytes least_lane(Tag tag, hn::Vec<Tag> values) {
  if constexpr (hn::MaxLanes(Tag()) > 16 && !HWY_HAVE_SCALABLE) {
    const hn::Half<Tag> half;
    return least_lane(half, hn::Min(hn::LowerHalf(half, values), hn::UpperHalf(half, values)));
  } else {
    const hn::Repartition<std::uint16_t, Tag> words;
    const auto high_bytes = hn::BitCast(tag, hn::ShiftRight<8>(hn::BitCast(words, values)));
    const auto least = hn::MinOfLanes(words, hn::BitCast(words, hn::Min(values, high_bytes)));
    return hn::BroadcastLane<0>(hn::ResizeBitCast(ByteTag(), least));
  }
}

/// The lesser of each lane's two neighbours, in the middle one of three vectors.
template <class Tag>
HWY_INLINE Bytes lesser_neighbours(Tag tag, Bytes before, Bytes middle, Bytes after) {
  if constexpr (hn::MaxLanes(Tag()) == 32 && !HWY_HAVE_SCALABLE) {  // two shuffles in place of five
    return hn::Min(
        hn::CombineShiftRightBytes<15>(tag, middle, hn::ConcatLowerUpper(tag, middle, before)),
        hn::CombineShiftRightBytes<1>(tag, hn::ConcatLowerUpper(tag, after, middle), middle));
  } else {
    return hn::Min(hn::Or(hn::Slide1Up(tag, middle), hn::SlideDownLanes(tag, before, lanes() - 1)),
                   hn::Or(hn::Slide1Down(tag, middle), hn::SlideUpLanes(tag, after, lanes() - 1)));
  }
}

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

/// Adds what a pixel hears from its two predecessors to `sum`, and writes its own message over
/// `column`, that of the pixel in the previous row. A listener caps a message at its jump penalty.
HWY_INLINE void pass_on(const Byte* cost, const Byte* row, Byte row_jump, Byte* column,
                        Byte column_jump, Byte* sum, int stride) {
  const Bytes row_cap = splat(row_jump);
  const Bytes column_cap = splat(column_jump);
  const auto belief_at = [&](int d) HWY_ATTR __attribute__((always_inline)) {
    const Bytes heard =
        hn::AverageRound(hn::Min(load(row + d), row_cap), hn::Min(load(column + d), column_cap));
    store(hn::SaturatedAdd(load(sum + d), heard), sum + d);
    return hn::SaturatedAdd(load(cost + d), heard);
  };
  // Adjacent disparities come by shifts in registers: a load that straddles fresh stores stalls.
  const ByteTag tag;
  Bytes before = splat(255);
  Bytes belief = belief_at(0);
  Bytes least = belief;
  HWY_UNROLL(4)
  for (int d = 0; d < stride; d += lanes()) {
    const Bytes after = d + lanes() < stride ? belief_at(d + lanes()) : splat(255);
    const Bytes stepped = hn::SaturatedAdd(lesser_neighbours(tag, before, belief, after),
                                           splat(semi_global::kStepPenalty));
    store(hn::Min(belief, stepped), column + d);
    least = hn::Min(least, after);
    before = belief;
    belief = after;
  }
  least = least_lane(tag, least);
  for (int d = 0; d < stride; d += lanes()) store(hn::Sub(load(column + d), least), column + d);
}

/// What a sweep reads of one row, and the sums to which it adds what each pixel hears.
struct SweepRow {
  const Byte* costs = nullptr;
  const Byte* across = nullptr;  // at x, the jump penalty between x - 1 and x
  const Byte* along = nullptr;   // that between the previous row and this one
  Byte* sums = nullptr;
};

/// The two sweeps that go up, or down, the picture: one rightwards and one leftwards.
class SweepPair {
 public:
  SweepPair(int width, int stride)
      : rightwards_(width + 2, stride, Byte{0}), leftwards_(width + 2, stride, Byte{0}) {}

  /// Takes the next rows. Each sweep of a row waits on its last pixel, so many side by side take
  /// little longer than one. A row lags two pixels behind the one whose messages it hears.
  void advance(std::span<const SweepRow> rows) {
    const auto sweep = [&](auto stride) HWY_ATTR {
      Byte* const ahead = rightwards_[1];
      Byte* const behind = leftwards_[1];
      const int width = rightwards_.rows - 2;
      for (int front = 0; front < width + 2 * std::ssize(rows); ++front) {
        int x = front + 2;
        for (const SweepRow& row : rows) {
          x -= 2;
          if (x < 0 || x >= width) continue;
          int at = x * stride;
          pass_on(row.costs + at, ahead + at - stride, row.across[x], ahead + at, row.along[x],
                  row.sums + at, stride);
          const int back = width - 1 - x;
          at = back * stride;
          pass_on(row.costs + at, behind + at + stride, row.across[back + 1], behind + at,
                  row.along[back], row.sums + at, stride);
        }
      }
    };
    // The usual ranges get their loops unrolled.
    if (rightwards_.cols == 64) return sweep(std::integral_constant<int, 64>());
    if (rightwards_.cols == 96) return sweep(std::integral_constant<int, 96>());
    if (rightwards_.cols == 128) return sweep(std::integral_constant<int, 128>());
    sweep(rightwards_.cols);
  }

 private:
  cv::Mat1b rightwards_, leftwards_;  // each pixel's last message, between two silent pixels
};

HWY_INLINE Byte least_of(const Byte* values, int stride) {
  Bytes least = load(values);
  for (int d = lanes(); d < stride; d += lanes()) least = hn::Min(least, load(values + d));
  return hn::GetLane(least_lane(ByteTag(), least));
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
  Byte* const margin = winners.margin[y];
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
  }
  for (int x = 0; x < width; ++x) {
    Byte* const total = sums + x * stride;
    const int below = std::max(disparity[x] - 1, 0);
    const int above = std::min(disparity[x] + 1, count - 1);
    total[below] = total[disparity[x]] = total[above] = 255;
  }
  for (int x = 0; x < width; ++x) margin[x] = least_of(sums + x * stride, stride) - least[x];
}

}  // namespace

Winners sweep_and_pick(const cv::Mat1b& left, int count, const CostRow& cost_row,
                       SemiGlobalScratch& scratch) {
  using semi_global::kBandRows;
  const int stride = stride_of(count);
  Winners winners{cv::Mat1w(left.size()), cv::Mat1b(left.size()), cv::Mat1b(left.size())};
  const cv::Mat1b across = jump_penalties(left, {1, 0});
  const cv::Mat1b along = jump_penalties(left, {0, 1});

  // Each row of a band has its costs and then its sums. The rows of the run-in share a few more.
  constexpr int kTogether = 2;
  const std::size_t row_bytes = static_cast<std::size_t>(left.cols) * stride;
  scratch.band.resize(2 * row_bytes * (kBandRows + kTogether) + kMaxLanes);
  Byte* const band = cv::alignPtr(scratch.band.data(), kMaxLanes);

  SweepPair downwards(left.cols, stride);
  std::vector<SweepRow> rows;
  for (int top = 0; top < left.rows; top += kBandRows) {
    const int bottom = std::min(top + kBandRows, left.rows);
    SweepPair upwards(left.cols, stride);
    for (int y = std::min(bottom + semi_global::kRunInRows, left.rows) - 1; y >= top; --y) {
      Byte* const costs = band + 2 * row_bytes * (y < bottom ? y - top : kBandRows + y % kTogether);
      cost_row(y, costs);
      std::memset(costs + row_bytes, 0, row_bytes);
      rows.push_back({costs, across[y], along[y + 1], costs + row_bytes});
      if (rows.size() < kTogether && y > top) continue;
      upwards.advance(rows);
      rows.clear();
    }
    for (int y = top; y < bottom; ++y) {
      Byte* const costs = band + 2 * row_bytes * (y - top);
      rows.push_back({costs, across[y], along[y], costs + row_bytes});
      if (rows.size() < kTogether && y + 1 < bottom) continue;
      downwards.advance(rows);
      int done = y + 1 - static_cast<int>(rows.size());
      for (const SweepRow& row : rows)
        pick_winners(row.costs, row.sums, count, stride, done++, winners);
      rows.clear();
    }
  }
  return winners;
}

Winners match_pair(const cv::Mat1b& left, const cv::Mat1b& right, int count,
                   SemiGlobalScratch& scratch) {
  const MatchingCost matching(left, right, count, stride_of(count), scratch);
  return sweep_and_pick(
      left, count, [&](int y, Byte* costs) HWY_ATTR { matching.row(y, costs); }, scratch);
}

}  // namespace sigmaslam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sigmaslam {

HWY_EXPORT(sweep_and_pick);
HWY_EXPORT(match_pair);

Winners find_winners(const cv::Mat1b& left, const cv::Mat1b& right, int count,
                     SemiGlobalScratch& scratch) {
  return HWY_DYNAMIC_DISPATCH(match_pair)(left, right, count, scratch);
}

Winners find_winners(const cv::Mat1b& picture, int count, const CostRow& cost_row,
                     SemiGlobalScratch& scratch) {
  return HWY_DYNAMIC_DISPATCH(sweep_and_pick)(picture, count, cost_row, scratch);
}

}  // namespace sigmaslam
#endif
